/* The fuzzer's targets on seeded mutations, quick enough for every run. */
#include <string.h>

#include "tests/fuzz/targets.h"

/* Each seed is mutated until this much of it was read. */
#define BUDGET (4 << 20)
#define MAX_ROUNDS 1500
#define TELLING "\x01\x7f\x80\xff\"\\[]{}<>&;=/-.,09\n "

static void
mutate (GByteArray *input)
{
  /* Formats keep their structure at either end. */
  guint reach = 1u << g_test_rand_int_range (4, 22);
  guint near = g_test_rand_int_range (0, (gint) MIN (input->len, reach));
  guint at = g_test_rand_bit () ? near : input->len - 1 - near;
  guint from = g_test_rand_int_range (0, (gint) input->len);
  guint count = g_test_rand_int_range (1, (gint) MIN (input->len - MAX (at, from), 16) + 1);

  switch (g_test_rand_int_range (0, 8)) {
    case 0:
      g_byte_array_set_size (input, at + 1);
      break;
    case 1:
      g_byte_array_remove_range (input, at, MIN (count, input->len - 1));
      break;
    case 2:
      memmove (input->data + at, input->data + from, count);
      break;
    case 3:
      memset (input->data + at, 0xFF, count);
      break;
    case 4:
      input->data[at] ^= 1 << g_test_rand_int_range (0, 8);
      break;
    default:
      input->data[at] = TELLING[g_test_rand_int_range (0, sizeof (TELLING))];
  }
}

static void
test_target (gconstpointer name)
{
  g_autoptr (GPtrArray) seeds = target_load_seeds (name, TEST_DATA);

  for (guint i = 0; i < seeds->len; i++) {
    gsize rounds = CLAMP (BUDGET / g_bytes_get_size (seeds->pdata[i]), 200, MAX_ROUNDS);

    for (guint round = 0; round < (g_str_equal (name, "markup") ? rounds / 10 : rounds); round++) {
      g_autoptr (GByteArray) input = g_bytes_unref_to_array (g_bytes_ref (seeds->pdata[i]));

      for (guint n = 0; n < round % 5; n++)
        mutate (input);
      target_find (name) (input->data, input->len);
    }
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  for (guint i = 0; target_get_name (i); i++) {
    g_autofree gchar *path = g_strconcat ("/", target_get_name (i), NULL);

    g_test_add_data_func (path, target_get_name (i), test_target);
  }
  return g_test_run ();
}
