#include "src/formats/pickle.h"

#include "opencl/base/macros.h"

/* A tensor takes about 30 operations. */
#define MAX_OPERATIONS 500000
#define MAX_STRING 1024

typedef ClttsPickleValue Value;

typedef struct {
  ClttsPickle *pickle;
  ClttsCursor data; /* any fault is recorded as its failure */
  GPtrArray *stack;
  GArray *marks;
  GHashTable *memo;
} Machine;

guint
cltts_pickle_length (const ClttsPickleValue *value)
{
  return value->items ? value->items->len : 0;
}

const ClttsPickleValue *
cltts_pickle_item (const ClttsPickleValue *value, guint index)
{
  static const Value none = { .string = "" };

  return index < cltts_pickle_length (value) ? value->items->pdata[index] : &none;
}

static Value *
push (Machine *m, ClttsPickleKind kind)
{
  Value *value = cltts_new (Value, .kind = kind, .string = "");

  g_ptr_array_add (m->pickle->values, value);
  g_ptr_array_add (m->stack, value);
  return value;
}

static Value *
top (Machine *m)
{
  m->data.failed |= m->stack->len == 0;
  return m->stack->len > 0 ? m->stack->pdata[m->stack->len - 1] : push (m, CLTTS_PICKLE_OTHER);
}

static Value *
pop (Machine *m)
{
  Value *value = top (m);

  g_ptr_array_remove_index (m->stack, m->stack->len - 1);
  return value;
}

/* Returns: how many values stand above the mark */
static guint
pop_mark (Machine *m)
{
  guint mark = m->marks->len > 0 ? g_array_index (m->marks, guint, m->marks->len - 1) : G_MAXUINT;

  m->data.failed |= mark > m->stack->len;
  if (m->data.failed)
    return 0;
  g_array_set_size (m->marks, m->marks->len - 1);
  return m->stack->len - mark;
}

/* Moves the top @count values into a new tuple, or else into the value below them. */
static void
collect (Machine *m, guint count, gboolean new_tuple)
{
  guint first = m->stack->len - count;
  Value *into;

  m->data.failed |= count + !new_tuple > m->stack->len;
  if (m->data.failed)
    return;
  into = new_tuple ? push (m, CLTTS_PICKLE_SEQUENCE) : m->stack->pdata[first - 1];
  if (!into->items)
    into->items = g_ptr_array_new ();
  for (guint i = 0; i < count; i++)
    g_ptr_array_add (into->items, m->stack->pdata[first + i]);
  g_ptr_array_remove_range (m->stack, first, count);
}

static const gchar *
keep (Machine *m, ClttsCursor text)
{
  return g_string_chunk_insert_len (
      m->pickle->strings, (const gchar *) text.data, (gssize) MIN (text.size, MAX_STRING));
}

static const gchar *
read_string (Machine *m, guint length_size)
{
  return keep (m, cltts_cursor_take (&m->data, cltts_cursor_read (&m->data, length_size)));
}

static const gchar *
read_line (Machine *m)
{
  const guint8 *end = memchr (m->data.data, '\n', m->data.size);
  ClttsCursor line =
      cltts_cursor_take (&m->data, end ? (guint64) (end - m->data.data) : m->data.size);

  cltts_cursor_take (&m->data, 1);
  return keep (m, line);
}

static void
push_global (Machine *m, gboolean from_stack)
{
  const gchar *first = from_stack ? pop (m)->string : read_line (m);
  const gchar *second = from_stack ? pop (m)->string : read_line (m);
  g_autofree gchar *name =
      g_strjoin (" ", from_stack ? second : first, from_stack ? first : second, NULL);

  push (m, CLTTS_PICKLE_GLOBAL)->string =
      keep (m, (ClttsCursor){ .data = (guint8 *) name, .size = strlen (name) });
}

static void
push_signed (Machine *m, guint size)
{
  ClttsCursor bytes = cltts_cursor_take (&m->data, size);
  guint64 value = bytes.size > 0 && bytes.data[bytes.size - 1] >= 0x80 ? G_MAXUINT64 : 0;

  memcpy (&value, bytes.data, MIN (bytes.size, sizeof (value)));
  push (m, size <= sizeof (value) ? CLTTS_PICKLE_INT : CLTTS_PICKLE_OTHER)->number = (gint64) value;
}

static void
push_wrapper (Machine *m, ClttsPickleKind kind)
{
  const Value *arguments = pop (m);
  const gchar *callable = kind == CLTTS_PICKLE_CALL ? pop (m)->string : "";
  Value *value =
      push (m, g_str_equal (callable, "collections OrderedDict") ? CLTTS_PICKLE_DICT : kind);

  value->string = callable;
  if (value->kind == kind && arguments->items)
    value->items = g_ptr_array_ref (arguments->items);
}

static void
recall (Machine *m, guint64 index)
{
  Value *value = g_hash_table_lookup (m->memo, GSIZE_TO_POINTER (index));

  m->data.failed |= value == NULL;
  if (value)
    g_ptr_array_add (m->stack, value);
}

static gboolean
run_constant (Machine *m, guint8 code)
{
  switch (code) {
    case 'G':  /* BINFLOAT */
    case 'N':  /* NONE */
    case 0x88: /* NEWTRUE */
    case 0x89: /* NEWFALSE */
      cltts_cursor_take (&m->data, code == 'G' ? 8 : 0);
      push (m, CLTTS_PICKLE_OTHER);
      return TRUE;
    case 'K': /* BININT1 */
    case 'M': /* BININT2 */
      push (m, CLTTS_PICKLE_INT)->number =
          (gint64) cltts_cursor_read (&m->data, code == 'K' ? 1 : 2);
      return TRUE;
    case 'J':  /* BININT */
    case 0x8A: /* LONG1 */
      push_signed (m, code == 'J' ? 4 : cltts_cursor_read (&m->data, 1));
      return TRUE;
    case 'X':  /* BINUNICODE */
    case 0x8C: /* SHORT_BINUNICODE */
      push (m, CLTTS_PICKLE_STRING)->string = read_string (m, code == 'X' ? 4 : 1);
      return TRUE;
    case 'c':  /* GLOBAL */
    case 0x93: /* STACK_GLOBAL */
      push_global (m, code != 'c');
      return TRUE;
    case '}': /* EMPTY_DICT */
    case ']': /* EMPTY_LIST */
    case ')': /* EMPTY_TUPLE */
      push (m, code == '}' ? CLTTS_PICKLE_DICT : CLTTS_PICKLE_SEQUENCE);
      return TRUE;
    default:
      return FALSE;
  }
}

static void
run_operation (Machine *m, guint8 code)
{
  switch (code) {
    case 0x80: /* PROTO */
    case 0x95: /* FRAME */
      cltts_cursor_take (&m->data, code == 0x80 ? 1 : 8);
      break;
    case '(': /* MARK */
      g_array_append_val (m->marks, m->stack->len);
      break;
    case 0x85: /* TUPLE1 */
    case 0x86: /* TUPLE2 */
    case 0x87: /* TUPLE3 */
      collect (m, code - 0x84, TRUE);
      break;
    case 't': /* TUPLE */
    case 'e': /* APPENDS */
    case 'u': /* SETITEMS */
      collect (m, pop_mark (m), code == 't');
      break;
    case 'a': /* APPEND */
    case 's': /* SETITEM */
      collect (m, code == 'a' ? 1 : 2, FALSE);
      break;
    case 'R': /* REDUCE */
    case 'Q': /* BINPERSID */
      push_wrapper (m, code == 'R' ? CLTTS_PICKLE_CALL : CLTTS_PICKLE_PERSISTENT);
      break;
    case 'b': /* BUILD: a state dict's metadata */
      pop (m);
      break;
    case 'q': /* BINPUT */
    case 'r': /* LONG_BINPUT */
      g_hash_table_insert (
          m->memo, GSIZE_TO_POINTER (cltts_cursor_read (&m->data, code == 'q' ? 1 : 4)), top (m));
      break;
    case 0x94: /* MEMOIZE */
      g_hash_table_insert (m->memo, GSIZE_TO_POINTER (g_hash_table_size (m->memo)), top (m));
      break;
    case 'h': /* BINGET */
    case 'j': /* LONG_BINGET */
      recall (m, cltts_cursor_read (&m->data, code == 'h' ? 1 : 4));
      break;
    case '.': /* STOP */
      m->pickle->root = top (m);
      break;
    default:
      if (!run_constant (m, code))
        m->data.failed = TRUE;
  }
}

static void
value_free (gpointer data)
{
  g_autofree Value *value = data;

  g_clear_pointer (&value->items, g_ptr_array_unref);
}

ClttsPickle *
cltts_pickle_new (ClttsCursor data)
{
  g_autoptr (ClttsPickle) self = g_new0 (ClttsPickle, 1);
  g_autoptr (GPtrArray) stack = g_ptr_array_new ();
  g_autoptr (GArray) marks = g_array_new (FALSE, FALSE, sizeof (guint));
  g_autoptr (GHashTable) memo = g_hash_table_new (NULL, NULL);
  Machine m = { .pickle = self, .data = data, .stack = stack, .marks = marks, .memo = memo };

  self->values = g_ptr_array_new_with_free_func (value_free);
  self->strings = g_string_chunk_new (4096);
  for (guint i = 0; i < MAX_OPERATIONS && !self->root && !m.data.failed; i++)
    run_operation (&m, cltts_cursor_read (&m.data, 1));
  return self->root && !m.data.failed ? g_steal_pointer (&self) : NULL;
}

void
cltts_pickle_free (ClttsPickle *self)
{
  g_ptr_array_unref (self->values);
  g_string_chunk_free (self->strings);
  g_free (self);
}
