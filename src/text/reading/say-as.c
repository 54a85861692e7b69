/* What all languages need to know of a request that SSML's say-as makes. See language.h. */
#include <string.h>

#include "opencl/base/regex.h"
#include "src/text/reading/language.h"

gboolean
cltts_say_as_get_date (const ClttsSayAs *request, ClttsDate *date)
{
  g_auto (GStrv) numbers = g_regex_split (cltts_regex ("[-/. ]+"), request->content, 0);
  const gchar *format = request->format;

  *date = (ClttsDate){ 0 };
  if (!g_str_equal (request->kind, "date") || !format || !*format ||
      g_strv_length (numbers) != strlen (format))
    return FALSE;
  for (guint i = 0; format[i]; i++) {
    guint *field = format[i] == 'y' ? &date->year : (format[i] == 'm' ? &date->month : &date->day);
    guint64 value;

    if (!g_ascii_string_to_unsigned (numbers[i], 10, 1, 9999, &value, NULL))
      return FALSE;
    *field = value;
  }
  return date->month <= 12 && date->day <= 31 && (date->month > 0 || date->day == 0);
}

gboolean
cltts_say_as_is_ordinal (const ClttsSayAs *request)
{
  return g_str_equal (request->kind, "ordinal") || g_strcmp0 (request->format, "ordinal") == 0;
}

gboolean
cltts_say_as_is_cardinal (const ClttsSayAs *request)
{
  return cltts_is_listed (request->kind, " cardinal number ");
}
