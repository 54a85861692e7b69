#include "gst/server/core/metrics.h"

#include <math.h>
#include <unistd.h>

#include "opencl/base/counters.h"

static const gdouble bounds[CLTTS_LATENCY_BUCKETS] = { 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 15,
  INFINITY };

static const struct {
  ClttsCounter counter;
  const gchar *name, *help;
} from_counters[] = {
  { CLTTS_COUNT_ENGINES, "cltts_engines", "Models that are loaded." },
  { CLTTS_COUNT_STEPS, "cltts_steps_total", "Steps of all batches." },
  { CLTTS_COUNT_ROWS, "cltts_rows_total", "Rows, summed over steps." },
  { CLTTS_COUNT_MAX_ROWS, "cltts_max_rows", "The most rows in one step." },
  { CLTTS_COUNT_DEVICE_BYTES, "cltts_device_bytes", "Device memory in use." },
};

void
cltts_metrics_add_first_audio (ClttsMetrics *self, GTimeSpan wait)
{
  gdouble seconds = (gdouble) wait / G_USEC_PER_SEC;

  for (guint i = 0; i < CLTTS_LATENCY_BUCKETS; i++)
    self->first_audio[i] += seconds <= bounds[i];
  self->first_audio_seconds += seconds;
}

static void
declare (GString *text, const gchar *name, const gchar *type, const gchar *help)
{
  g_string_append_printf (text, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

static void
append (GString *text, const gchar *name, const gchar *help, gdouble value)
{
  declare (text, name, g_str_has_suffix (name, "_total") ? "counter" : "gauge", help);
  g_string_append_printf (text, "%s %.15g\n", name, value);
}

static void
append_requests (GString *text, const ClttsMetrics *self)
{
  static const gchar *const names[] = {
    [CLTTS_HTTP] = "http", [CLTTS_WYOMING] = "wyoming", [CLTTS_WEBSOCKET] = "websocket"
  };

  declare (text, "cltts_requests_total", "counter", "Requests for speech that have ended.");
  for (guint protocol = 0; protocol < CLTTS_N_PROTOCOLS; protocol++) {
    for (guint status = 0; status < G_N_ELEMENTS (self->requests[0]); status++) {
      if (self->requests[protocol][status] > 0 || status == 200)
        g_string_append_printf (text,
            "cltts_requests_total{protocol=\"%s\",code=\"%u\"} %" G_GUINT64_FORMAT "\n",
            names[protocol], status, self->requests[protocol][status]);
    }
  }
}

static void
append_first_audio (GString *text, const ClttsMetrics *self)
{
  const gchar *name = "cltts_first_audio_seconds";

  declare (text, name, "histogram", "From a request's first text to its first audio.");
  for (guint i = 0; i < CLTTS_LATENCY_BUCKETS; i++) {
    g_autofree gchar *bound =
        isinf (bounds[i]) ? g_strdup ("+Inf") : g_strdup_printf ("%g", bounds[i]);

    g_string_append_printf (
        text, "%s_bucket{le=\"%s\"} %" G_GUINT64_FORMAT "\n", name, bound, self->first_audio[i]);
  }
  g_string_append_printf (text, "%s_sum %.15g\n%s_count %" G_GUINT64_FORMAT "\n", name,
      self->first_audio_seconds, name, self->first_audio[CLTTS_LATENCY_BUCKETS - 1]);
}

static void
append_overload (
    GString *text, const ClttsMetrics *self, const GArray *devices, const gdouble *loads)
{
  declare (text, "cltts_load", "gauge", "The share of a device's time that its listeners need.");
  for (guint i = 0; i < devices->len; i++)
    g_string_append_printf (
        text, "cltts_load{device=\"%u\"} %.4g\n", g_array_index (devices, guint, i), loads[i]);
  append (text, "cltts_underruns_total", "Holes in streamed speech.", (gdouble) self->underruns);
  append (text, "cltts_waits_total", "Listeners that had to wait for room.", (gdouble) self->waits);
  append (text, "cltts_refusals_total", "Listeners that found no room.", (gdouble) self->refusals);
  append (text, "cltts_fallbacks_total", "Listeners that got the fallback voice.",
      (gdouble) self->fallbacks);
}

static void
append_process (GString *text)
{
  g_autofree gchar *pages = NULL;

  for (guint i = 0; i < G_N_ELEMENTS (from_counters); i++)
    append (text, from_counters[i].name, from_counters[i].help,
        (gdouble) cltts_counter_get (from_counters[i].counter));
  if (g_file_get_contents ("/proc/self/statm", &pages, NULL, NULL))
    append (text, "process_resident_memory_bytes", "Resident memory.",
        g_ascii_strtod (pages + strcspn (pages, " "), NULL) * (gdouble) sysconf (_SC_PAGESIZE));
}

gchar *
cltts_metrics_describe (const ClttsMetrics *self, const GArray *devices, const gdouble *loads)
{
  GString *text = g_string_new (NULL);

  append_requests (text, self);
  append (text, "cltts_active_requests", "Requests that speak or wait for a slot.", self->active);
  append (text, "cltts_characters_total", "Characters of text taken.", (gdouble) self->characters);
  append (text, "cltts_audio_seconds_total", "Speech made.", self->audio_seconds);
  append_first_audio (text, self);
  append_overload (text, self, devices, loads);
  append_process (text);
  return g_string_free (text, FALSE);
}
