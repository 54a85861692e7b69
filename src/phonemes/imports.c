#include "src/phonemes/imports.h"

#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#if GLIB_SIZEOF_VOID_P == 8
#define SYMBOL_INDEX ELF64_R_SYM
#else
#define SYMBOL_INDEX ELF32_R_SYM
#endif

typedef struct {
  gconstpointer address; /* anywhere in the library */
  guint8 *base;
  const ElfW (Dyn) * dynamic;
  /* The loader makes this range read-only once it has relocated the library. */
  guint8 *relro_start, *relro_end;
} Library;

/* NOLINTBEGIN(performance-no-int-to-ptr): ELF gives addresses as integers. */
static int
find_library (struct dl_phdr_info *info, size_t size, void *user_data)
{
  Library *wanted = user_data, found = { .base = (guint8 *) info->dlpi_addr };

  for (guint i = 0; i < info->dlpi_phnum; i++) {
    const ElfW (Phdr) *header = &info->dlpi_phdr[i];
    guint8 *start = found.base + header->p_vaddr, *end = start + header->p_memsz;

    if (header->p_type == PT_LOAD && (guint8 *) wanted->address >= start &&
        (guint8 *) wanted->address < end)
      found.address = wanted->address;
    if (header->p_type == PT_DYNAMIC)
      found.dynamic = (gconstpointer) start;
    if (header->p_type == PT_GNU_RELRO) {
      found.relro_start = start;
      found.relro_end = end;
    }
  }
  if (found.address)
    *wanted = found;
  return found.address != NULL;
}

/* Returns: the value of @tag in the library's dynamic section, or 0 */
static guintptr
get_value (const Library *library, gint64 tag)
{
  for (const ElfW (Dyn) *entry = library->dynamic; entry && entry->d_tag != DT_NULL; entry++) {
    if (entry->d_tag == tag)
      return entry->d_un.d_val;
  }
  return 0;
}

/* Some loaders have already added the library's base to a table's address, and some have not. */
static gconstpointer
get_table (const Library *library, gint64 tag)
{
  guintptr value = get_value (library, tag);

  return value < (guintptr) library->base ? library->base + value : (gconstpointer) value;
}
/* NOLINTEND(performance-no-int-to-ptr) */

/* Searches one table of relocations. An ElfW(Rela) starts with the fields of an ElfW(Rel). */
static gpointer *
find_entry (const Library *library, const gchar *name, gint64 table, gint64 size, gint64 kind)
{
  const ElfW (Sym) *symbols = get_table (library, DT_SYMTAB);
  const gchar *names = get_table (library, DT_STRTAB);
  const guint8 *relocations = get_table (library, table);
  gsize stride = kind == DT_RELA ? sizeof (ElfW (Rela)) : sizeof (ElfW (Rel));

  for (gsize at = 0, end = get_value (library, size); at < end; at += stride) {
    const ElfW (Rel) *relocation = (gconstpointer) (relocations + at);

    if (g_str_equal (names + symbols[SYMBOL_INDEX (relocation->r_info)].st_name, name))
      return (gpointer *) (library->base + relocation->r_offset);
  }
  return NULL;
}

gpointer
cltts_import_replace (gconstpointer address, const gchar *name, gpointer function)
{
  Library library = { .address = address };
  gsize page_size = sysconf (_SC_PAGESIZE);
  gboolean is_read_only;
  gpointer *entry, old;
  guint8 *page;

  if (!dl_iterate_phdr (find_library, &library))
    return NULL;
  entry =
      find_entry (&library, name, DT_JMPREL, DT_PLTRELSZ, (gint64) get_value (&library, DT_PLTREL));
  /* A library that was compiled with -fno-plt lists its calls among its data. */
  if (!entry)
    entry = find_entry (&library, name, DT_RELA, DT_RELASZ, DT_RELA);
  if (!entry)
    return NULL;

  page = (guint8 *) entry - (guintptr) entry % page_size;
  is_read_only = (guint8 *) entry >= library.relro_start && page + page_size <= library.relro_end;
  if (is_read_only && mprotect (page, page_size, PROT_READ | PROT_WRITE) != 0)
    return NULL;
  old = *entry;
  *entry = function;
  if (is_read_only)
    mprotect (page, page_size, PROT_READ);
  return old;
}
