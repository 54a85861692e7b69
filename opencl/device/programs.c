#include "opencl/device/programs.h"

#include <gio/gio.h>
#include <string.h>

#include "opencl/base/counters.h"
#include "opencl/base/embedded.h"
#include "opencl/base/log.h"
#include "opencl/base/macros.h"
#include "opencl/device/binary-cache.h"
#include "opencl/device/error.h"
#include "opencl/device/exit-guard.h"
#include "opencl/kernel-sources.h"

struct _ClttsPrograms {
  ClttsDevice *device;
  GMutex lock;
  GHashTable *table; /* under lock: name and defines to ClttsProgram */
};

struct _ClttsProgram {
  ClttsDevice *device;
  gchar *name;
  gchar *options;
  gint is_due_for_saving; /* atomic, so that reading it never waits for a build */
  GMutex lock;            /* guards all below; held while building */
  cl_program program;
  gchar *key;          /* in the binary cache; set by the first build, and then constant */
  gboolean is_unsaved; /* the disk lacks this binary */
  gboolean launched;
};

static void
program_free (gpointer data)
{
  ClttsProgram *self = data;

  if (self->program)
    clReleaseProgram (self->program);
  g_free (self->name);
  g_free (self->options);
  g_free (self->key);
  g_mutex_clear (&self->lock);
  g_free (self);
}

ClttsPrograms *
cltts_programs_new (ClttsDevice *device)
{
  ClttsPrograms *self = g_new0 (ClttsPrograms, 1);

  self->device = device;
  self->table = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, program_free);
  g_mutex_init (&self->lock);
  return self;
}

ClttsProgram *
cltts_programs_get (ClttsPrograms *self, const gchar *name, const gchar *defines)
{
  CLTTS_LOCKED (&self->lock);
  g_autofree gchar *key = g_strjoin (" ", name, defines, NULL);
  ClttsProgram *program = g_hash_table_lookup (self->table, key);

  if (program)
    return program;

  program = g_new0 (ClttsProgram, 1);
  program->device = self->device;
  program->name = g_strdup (name);
  /* -w, because some compilers print their warning count to stderr. */
  program->options = g_strdup_printf ("-cl-std=CL1.2 -w -DWIDTH=%u -DDEVICE_HAS_FMA=%d %s",
      self->device->vector_width, self->device->info.has_fma, defines);
  g_mutex_init (&program->lock);
  g_hash_table_insert (self->table, g_steal_pointer (&key), program);
  return program;
}

const gchar *
cltts_program_get_name (const ClttsProgram *self)
{
  return self->name;
}

const gchar *
cltts_program_get_key (ClttsProgram *self)
{
  CLTTS_LOCKED (&self->lock);

  return self->key;
}

guint
cltts_program_get_define (const ClttsProgram *self, const gchar *name)
{
  g_autofree gchar *option = g_strdup_printf (" -D%s=", name);
  const gchar *found = strstr (self->options, option);

  return found ? g_ascii_strtoull (found + strlen (option), NULL, 10) : 0;
}

/* Appends an embedded file, with the files that it includes in place: drivers
 * can only include from disk. */
static void
append_source (GString *source, const gchar *file)
{
  g_autofree gchar *path = g_strconcat ("/cltts/kernels/", file, NULL);
  g_autoptr (GBytes) bytes = g_resource_lookup_data (CLTTS_EMBEDDED (cltts_kernels), path, 0, NULL);
  g_auto (GStrv) lines =
      g_strsplit (bytes ? g_bytes_get_data (bytes, NULL) : "#error no such kernel file", "\n", -1);

  for (guint i = 0; lines[i]; i++) {
    if (g_str_has_prefix (lines[i], "#include \"")) {
      g_auto (GStrv) parts = g_strsplit (lines[i], "\"", 3);

      append_source (source, parts[1]);
    } else {
      g_string_append_printf (source, "%s\n", lines[i]);
    }
  }
}

static cl_int
compile (ClttsProgram *self)
{
  return clBuildProgram (self->program, 1, &self->device->info.id, self->options, NULL, NULL);
}

static gboolean
load_binary (ClttsProgram *self, const gchar *key)
{
  g_autoptr (GBytes) bytes = cltts_binary_cache_load (key);
  const guchar *binary;
  gsize size;

  if (!bytes)
    return FALSE;
  binary = g_bytes_get_data (bytes, &size);
  self->program = clCreateProgramWithBinary (
      self->device->context, 1, &self->device->info.id, &size, &binary, NULL, NULL);
  if (!self->program || compile (self) != CL_SUCCESS) {
    g_clear_pointer (&self->program, clReleaseProgram);
    return FALSE;
  }
  CLTTS_DEBUG (DEVICE, "cache hit for %s %s", self->name, self->options);
  cltts_counter_add (CLTTS_COUNT_PROGRAMS_LOADED, 1);
  return TRUE;
}

static void
explain_failed_build (ClttsProgram *self, cl_int status, GError **error)
{
  const ClttsDeviceInfo *info = &self->device->info;
  g_autofree gchar *log = NULL;
  g_autofree gchar *text = NULL;
  gsize size = 0;

  clGetProgramBuildInfo (self->program, info->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
  log = g_malloc0 (size + 1);
  clGetProgramBuildInfo (self->program, info->id, CL_PROGRAM_BUILD_LOG, size, log, NULL);
  text = g_utf8_make_valid (log, -1);
  cltts_cl_fail (error, CLTTS_CL_ERROR_BUILD,
      "The driver of %s could not build the kernel \"%s\" (error %d). %s\n%s", info->name,
      self->name, status,
      strstr (info->version, "PoCL")
          ? "PoCL needs a cache folder that it can write: set POCL_CACHE_DIR to one."
          : "Update the driver, or choose another device.",
      text);
}

static gboolean
build_source (ClttsProgram *self, const gchar *source, GError **error)
{
  cl_int status;

  CLTTS_INFO (DEVICE, "building %s %s", self->name, self->options);
  self->program = clCreateProgramWithSource (self->device->context, 1, &source, NULL, &status);
  if (!cltts_device_check (self->device, status, "create a program", error))
    return FALSE;
  status = compile (self);
  if (status != CL_SUCCESS) {
    /* Drivers use many codes for a failed build, and none means that the device is lost. */
    if (cltts_cl_lacks_memory (status))
      cltts_cl_check (status, "build a program", error);
    else
      explain_failed_build (self, status, error);
    g_clear_pointer (&self->program, clReleaseProgram);
    return FALSE;
  }
  CLTTS_DEBUG (DEVICE, "built %s", self->name);
  cltts_counter_add (CLTTS_COUNT_PROGRAMS_BUILT, 1);
  return TRUE;
}

/* PoCL compiles a program once more for its binary. Versions 4 to 6 then abort the process on our
 * kernels: they mistake inline assembly for a call, or fail one of LLVM's checks. Their own cache
 * still spares a later start most of the work. */
static gboolean
gives_binaries (const ClttsDeviceInfo *info)
{
  guint64 major = g_ascii_strtoull (info->driver, NULL, 10);

  return !strstr (info->version, "PoCL") || major < 4 || major > 6;
}

gboolean
cltts_program_build (ClttsProgram *self, GError **error)
{
  CLTTS_LOCKED (&self->lock);
  g_autoptr (GString) source = NULL;
  g_autofree gchar *file = NULL;

  if (self->program)
    return TRUE;
  if (!cltts_exit_guard_enter (error))
    return FALSE;

  source = g_string_new (NULL);
  file = g_strconcat (self->name, ".cl", NULL);
  append_source (source, file);
  if (!self->key)
    self->key = cltts_binary_cache_key (&self->device->info, source->str, self->options);
  self->is_unsaved = !load_binary (self, self->key) && build_source (self, source->str, error) &&
      gives_binaries (&self->device->info);
  cltts_exit_guard_leave ();
  return self->program != NULL;
}

cl_kernel
cltts_program_new_kernel (ClttsProgram *self, GError **error)
{
  cl_kernel kernel;
  cl_int status;

  if (!cltts_program_build (self, error))
    return NULL;
  kernel = clCreateKernel (self->program, "run", &status);
  return cltts_device_check (self->device, status, "create a kernel", error) ? kernel : NULL;
}

gboolean
cltts_program_query_group_limit (ClttsProgram *self, gsize *limit, GError **error)
{
  cl_kernel kernel = cltts_program_new_kernel (self, error);
  cl_int status;

  if (!kernel)
    return FALSE;
  status = clGetKernelWorkGroupInfo (
      kernel, self->device->info.id, CL_KERNEL_WORK_GROUP_SIZE, sizeof (*limit), limit, NULL);
  clReleaseKernel (kernel);
  return cltts_device_check (self->device, status, "describe a kernel", error);
}

static void
save_binary (ClttsProgram *self, const gchar *key)
{
  g_autofree guint8 *binary = NULL;
  gsize size = 0;

  if (clGetProgramInfo (self->program, CL_PROGRAM_BINARY_SIZES, sizeof (size), &size, NULL) !=
          CL_SUCCESS ||
      size == 0)
    return;
  binary = g_malloc (size);
  if (clGetProgramInfo (self->program, CL_PROGRAM_BINARIES, sizeof (binary), &binary, NULL) ==
      CL_SUCCESS)
    cltts_binary_cache_store (key, binary, size);
}

void
cltts_program_set_launched (ClttsProgram *self)
{
  CLTTS_LOCKED (&self->lock);

  self->launched = TRUE;
  g_atomic_int_set (&self->is_due_for_saving, self->is_unsaved);
}

/* For the worker. PoCL 3 aborts if a program is saved while one of its kernels runs. */
static void
save_program (gpointer data, gpointer unused)
{
  ClttsProgram *self = data;
  gboolean was_unsaved;

  /* The lock is released during the save, so that other threads can still create kernels. */
  g_mutex_lock (&self->lock);
  was_unsaved = self->is_unsaved;
  self->is_unsaved = FALSE;
  g_atomic_int_set (&self->is_due_for_saving, FALSE);
  g_mutex_unlock (&self->lock);
  if (!was_unsaved || cltts_device_is_lost (self->device) || !cltts_exit_guard_enter (NULL))
    return;
  CLTTS_DEBUG (DEVICE, "saving %s", self->name);
  save_binary (self, self->key);
  cltts_exit_guard_leave ();
}

static gboolean
is_due_for_saving (gpointer key, gpointer program, gpointer unused)
{
  return g_atomic_int_get (&((ClttsProgram *) program)->is_due_for_saving);
}

/* Returns: (transfer none) (nullable) */
static ClttsProgram *
find_unsaved (ClttsPrograms *self)
{
  CLTTS_LOCKED (&self->lock);

  return g_hash_table_find (self->table, is_due_for_saving, NULL);
}

gboolean
cltts_programs_save_one (ClttsPrograms *self)
{
  ClttsProgram *unsaved = find_unsaved (self);

  if (unsaved)
    cltts_worker_call (self->device->worker, save_program, unsaved, NULL);
  return unsaved != NULL;
}

void
cltts_programs_save (ClttsPrograms *self)
{
  while (cltts_programs_save_one (self))
    continue;
}

gboolean
cltts_programs_have_unsaved (ClttsPrograms *self)
{
  return find_unsaved (self) != NULL;
}

void
cltts_programs_free (ClttsPrograms *self)
{
  for (ClttsProgram *unsaved; (unsaved = find_unsaved (self));)
    save_program (unsaved, NULL);
  g_hash_table_unref (self->table);
  g_mutex_clear (&self->lock);
  g_free (self);
}

gboolean
cltts_program_was_launched (ClttsProgram *self)
{
  CLTTS_LOCKED (&self->lock);

  return self->launched;
}
