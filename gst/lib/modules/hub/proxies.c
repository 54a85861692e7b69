#include "gst/lib/modules/hub/proxies.h"

/* Returns: (transfer none) (nullable) */
static const gchar *
get_variable (const gchar *name)
{
  g_autofree gchar *capitals = g_ascii_strup (name, -1);
  const gchar *value = g_getenv (name);

  if (!value || !*value)
    value = g_getenv (capitals);
  return value && *value ? value : NULL;
}

/* Takes the proxy for @scheme from the first of the variables @names that is set.
 * Returns: whether any is */
static gboolean
set_proxy (GSimpleProxyResolver *resolver, const gchar *scheme, const gchar *const *names)
{
  g_autoptr (GString) url = NULL;

  while (*names && !get_variable (*names))
    names++;
  if (!*names)
    return FALSE;
  url = g_string_new (get_variable (*names));
  if (!strstr (url->str, "://"))
    g_string_prepend (url, "http://");
  /* This is curl's name for a SOCKS proxy that looks the host up, as GIO's always does. */
  g_string_replace (url, "socks5h://", "socks5://", 1);
  g_simple_proxy_resolver_set_uri_proxy (resolver, scheme, url->str);
  return TRUE;
}

GProxyResolver *
cltts_proxies_new_resolver (void)
{
  static const gchar *const plain[] = { "http_proxy", "all_proxy", NULL };
  static const gchar *const secure[] = { "https_proxy", "all_proxy", "http_proxy", NULL };
  const gchar *exceptions = get_variable ("no_proxy");
  g_auto (GStrv) hosts = g_strsplit_set (exceptions ? exceptions : "", ", ", -1);
  g_autoptr (GProxyResolver) resolver = g_simple_proxy_resolver_new (NULL, hosts);
  GSimpleProxyResolver *simple = G_SIMPLE_PROXY_RESOLVER (resolver);

  if (g_strv_contains ((const gchar *const *) hosts, "*"))
    return g_steal_pointer (&resolver);
  set_proxy (simple, "http", plain);
  if (set_proxy (simple, "https", secure))
    return g_steal_pointer (&resolver);
  return g_object_ref (g_proxy_resolver_get_default ());
}
