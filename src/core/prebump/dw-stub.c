#include "prebump/dw-stub-private.h"

#include "http/dw-fetch.h"
#include "os/dw-files.h"
#include "os/dw-install.h"
#include "os/dw-process.h"
#include "json/dw-bundle.h"
#include "json/dw-json-writer.h"

#include <glib/gstdio.h>

#define ISOLATION_TIMEOUT_MS 10000

/* Only the network is set apart. The files stay as they are, so that programs run from anywhere. */
#define ISOLATION "--dev-bind", "/", "/", "--unshare-net", "--die-with-parent", "--"

DwJson *
dw_stub_load_script (void)
{
  return dw_bundle_load ("prebump/script.json");
}

/* Containers and some distributions forbid new namespaces, so it has to be tried. Inside Flatpak
 * the agent runs on the host, where it could not reach a stub that was set apart. */
static char *
find_bubblewrap (GCancellable *cancellable)
{
  g_autofree char *path = dw_flatpak_is_inside () ? NULL : g_find_program_in_path ("bwrap");
  const char *argv[] = { path, ISOLATION, "/bin/sh", "-c", ":", NULL };
  DwProcessOptions options = { .argv = argv, .timeout_ms = ISOLATION_TIMEOUT_MS, .is_own = TRUE };
  g_autoptr (DwProcessResult) result = path != NULL ? dw_process_run (&options, cancellable) : NULL;

  return result != NULL && result->exit_code == 0 ? g_steal_pointer (&path) : NULL;
}

/* The agent's settings name the port before the server starts. Should another program take it
 * meanwhile, the server fails and the agent is not run. */
static char *
find_free_port (GError **error)
{
  g_autoptr (GSocket) socket =
      g_socket_new (G_SOCKET_FAMILY_IPV4, G_SOCKET_TYPE_STREAM, G_SOCKET_PROTOCOL_TCP, error);
  g_autoptr (GSocketAddress) any_port = g_inet_socket_address_new_from_string ("127.0.0.1", 0);
  g_autoptr (GSocketAddress) bound = NULL;

  if (socket == NULL || !g_socket_bind (socket, any_port, FALSE, error))
    return NULL;

  bound = g_socket_get_local_address (socket, error);
  if (bound == NULL)
    return NULL;
  return g_strdup_printf ("%u", g_inet_socket_address_get_port (G_INET_SOCKET_ADDRESS (bound)));
}

DwStub *
dw_stub_new (const DwJson *script, const char *marker, const char *folder,
             GCancellable *cancellable, GError **error)
{
  g_autoptr (DwStub) self = g_new0 (DwStub, 1);
  g_autoptr (GStrvBuilder) wrapper = g_strv_builder_new ();
  g_autofree char *text = dw_json_to_text (script);
  g_autofree char *bubblewrap = find_bubblewrap (cancellable);
  g_autofree char *helper = dw_net_find_program (error);
  g_autofree char *port = helper != NULL ? find_free_port (error) : NULL;

  self->script_path = g_build_filename (folder, "stub.script.json", NULL);
  self->log_path = g_build_filename (folder, "stub.log.json", NULL);
  if (port == NULL || !dw_files_write_private (self->script_path, text, -1, error))
    return NULL;

  g_unlink (self->log_path);
  self->is_isolated = bubblewrap != NULL;
  if (self->is_isolated)
    g_strv_builder_add_many (wrapper, bubblewrap, ISOLATION, NULL);
  g_strv_builder_add_many (wrapper, helper, "stub", port, marker, self->script_path, self->log_path,
                           NULL);
  self->wrapper = g_strv_builder_end (wrapper);
  self->url = g_strconcat ("http://127.0.0.1:", port, NULL);
  return g_steal_pointer (&self);
}

void
dw_stub_free (DwStub *self)
{
  g_free (self->url);
  g_strfreev (self->wrapper);
  g_free (self->script_path);
  g_free (self->log_path);
  g_free (self);
}

DwJson *
dw_stub_load_log (const DwStub *self)
{
  return dw_json_load (self->log_path, NULL);
}
