#include "gst/server/wyoming/zeroconf.h"

#include "gst/command/commands.h"

#define AVAHI "org.freedesktop.Avahi"
/* From Avahi's D-Bus interface. */
#define ANY_INTERFACE (-1)
#define ANY_PROTOCOL (-1)
#define IPV4 0
/* DNS allows 63 bytes for the whole name. */
#define MAX_HOST_BYTES 40

/* Returns: (transfer full) (nullable) */
static GVariant *
call (GDBusConnection *bus, const gchar *path, const gchar *method, GVariant *arguments,
    GError **error)
{
  return g_dbus_connection_call_sync (bus, AVAHI, path,
      path[1] ? AVAHI ".EntryGroup" : AVAHI ".Server", method, arguments, NULL,
      G_DBUS_CALL_FLAGS_NO_AUTO_START, -1, NULL, error);
}

static void
announce_in_thread (GTask *task, gpointer bus, gpointer data, GCancellable *unused)
{
  guint16 port = g_inet_socket_address_get_port (data);
  gboolean is_ipv4 = g_socket_address_get_family (data) == G_SOCKET_FAMILY_IPV4;
  /* Home Assistant tells servers apart by this name, so the name must be the same at each start. */
  g_autofree gchar *name =
      g_strdup_printf ("cltts-%.*s-%u", MAX_HOST_BYTES, g_get_host_name (), port);
  g_autoptr (GError) error = NULL;
  g_autoptr (GVariant) group = call (bus, "/", "EntryGroupNew", NULL, &error);
  g_autoptr (GVariant) added = NULL;
  g_autoptr (GVariant) committed = NULL;
  const gchar *path;

  if (group && g_variant_is_of_type (group, G_VARIANT_TYPE ("(o)"))) {
    g_variant_get (group, "(&o)", &path);
    added = call (bus, path, "AddService",
        g_variant_new ("(iiussssqaay)", ANY_INTERFACE, is_ipv4 ? IPV4 : ANY_PROTOCOL, 0, name,
            "_wyoming._tcp", "", "", port, NULL),
        &error);
    committed = added ? call (bus, path, "Commit", NULL, &error) : NULL;
  }
  if (committed)
    cltts_command_log ("Wyoming is announced on the network as %s.", name);
  else
    cltts_command_log (
        "Avahi has not announced Wyoming, so add the server to Home Assistant by its address. %s",
        error ? error->message : "");
  g_task_return_boolean (task, TRUE);
}

static void
on_appeared (GDBusConnection *bus, const gchar *name, const gchar *owner, gpointer address)
{
  g_autoptr (GTask) task = g_task_new (bus, NULL, NULL, NULL);

  g_dbus_connection_set_exit_on_close (bus, FALSE);
  g_task_set_task_data (task, g_object_ref (address), g_object_unref);
  g_task_run_in_thread (task, announce_in_thread);
}

/* GIO would otherwise end the process when the bus does. @bus: (nullable) */
static void
on_vanished (GDBusConnection *bus, const gchar *name, gpointer address)
{
  if (bus)
    g_dbus_connection_set_exit_on_close (bus, FALSE);
}

guint
cltts_zeroconf_announce (GInetSocketAddress *address)
{
  return g_bus_watch_name (G_BUS_TYPE_SYSTEM, AVAHI, G_BUS_NAME_WATCHER_FLAGS_NONE, on_appeared,
      on_vanished, g_object_ref (address), g_object_unref);
}
