#include "dw-net.h"

#include "dw-stub-model.h"
#include "os/dw-process.h"

#include <libsoup/soup.h>
#include <signal.h>
#include <sys/wait.h>

typedef struct
{
  DwStubModel *model;
  const char *log_path;
  GPid child;
  int exit_code; /* Negative while the child runs. */
} Stub;

/* After every request, since a time-out ends this process too. */
static gboolean
write_log (const Stub *self, GError **error)
{
  g_autofree char *log = dw_stub_model_dup_log (self->model);

  return g_file_set_contents_full (self->log_path, log, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600,
                                   error);
}

/* Agents copy these into their sessions as rate limits. */
static void
add_rate_limits (SoupMessageHeaders *headers)
{
  g_autofree char *reset =
      g_strdup_printf ("%" G_GINT64_FORMAT, g_get_real_time () / G_USEC_PER_SEC + 3600);

  soup_message_headers_append (headers, "x-codex-primary-used-percent", "12.5");
  soup_message_headers_append (headers, "x-codex-primary-window-minutes", "300");
  soup_message_headers_append (headers, "x-codex-primary-reset-at", reset);
  soup_message_headers_append (headers, "x-codex-secondary-used-percent", "34");
  soup_message_headers_append (headers, "x-codex-secondary-window-minutes", "10080");
  soup_message_headers_append (headers, "x-codex-secondary-reset-at", reset);
}

static void
request_cb (SoupServer *server, SoupServerMessage *message, const char *path, GHashTable *query,
            gpointer data)
{
  Stub *self = data;
  const SoupMessageBody *body = soup_server_message_get_request_body (message);
  const DwStubProtocol *wire = dw_stub_protocol_find (path);
  g_autoptr (DwJson) request =
      body->length > 0 ? dw_json_parse (body->data, body->length, NULL) : NULL;
  gboolean is_streamed =
      dw_json_bool (request, "stream") || g_str_has_suffix (path, ":streamGenerateContent");
  g_autoptr (GString) answer = g_string_new (NULL);

  if (wire == NULL || !dw_json_is (request, DW_JSON_OBJECT))
    {
      soup_server_message_set_status (
          message, wire == NULL ? SOUP_STATUS_NOT_FOUND : SOUP_STATUS_BAD_REQUEST, NULL);
      return;
    }

  if (dw_stub_model_is_exhausted (self->model))
    {
      g_printerr ("driftwood: the agent made too many requests, and was stopped\n");
      soup_server_message_set_status (message, SOUP_STATUS_BAD_REQUEST, NULL);
      kill (self->child, SIGKILL);
      return;
    }

  dw_stub_model_answer (self->model, wire, request, is_streamed, answer);
  write_log (self, NULL);
  add_rate_limits (soup_server_message_get_response_headers (message));
  soup_server_message_set_status (message, SOUP_STATUS_OK, NULL);
  soup_server_message_set_response (message, is_streamed ? "text/event-stream" : "application/json",
                                    SOUP_MEMORY_COPY, answer->str, answer->len);
}

static void
child_exited_cb (GPid pid, int status, gpointer data)
{
  Stub *self = data;

  self->exit_code = WIFSIGNALED (status) ? 128 + WTERMSIG (status) : WEXITSTATUS (status);
}

static gboolean
incoming_cb (GSocketService *service, GSocketConnection *connection, GObject *source,
             gpointer server)
{
  g_autoptr (GSocketAddress) local = g_socket_connection_get_local_address (connection, NULL);
  g_autoptr (GSocketAddress) remote = g_socket_connection_get_remote_address (connection, NULL);

  return local != NULL && remote != NULL &&
         soup_server_accept_iostream (server, G_IO_STREAM (connection), local, remote, NULL);
}

/* The listener of libsoup 3.2 leaks each socket that it accepts, so GIO's does that job. */
static gboolean
listen_on_loopback (GSocketService *service, const char *port_text, GError **error)
{
  g_autoptr (GSocketAddress) address = NULL;
  guint64 port;

  if (!g_ascii_string_to_unsigned (port_text, 10, 1, G_MAXUINT16, &port, error))
    return FALSE;

  address = g_inet_socket_address_new_from_string ("127.0.0.1", (guint) port);
  return g_socket_listener_add_address (G_SOCKET_LISTENER (service), address, G_SOCKET_TYPE_STREAM,
                                        G_SOCKET_PROTOCOL_TCP, NULL, NULL, error);
}

int
dw_net_stub (const char *port, const char *marker, const char *script_path, const char *log_path,
             const char *const *command)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (DwJson) script = dw_json_load (script_path, &error);
  g_autoptr (DwStubModel) model = dw_stub_model_new (script, marker);
  g_autoptr (SoupServer) server = soup_server_new (NULL, NULL);
  g_autoptr (GSocketService) service = g_socket_service_new ();
  Stub self = { model, log_path, 0, -1 };

  /* The child stays in this process group, and gets every descriptor that this process got. */
  GSpawnFlags flags = G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD |
                      G_SPAWN_CHILD_INHERITS_STDIN | G_SPAWN_LEAVE_DESCRIPTORS_OPEN;

  g_signal_connect (service, "incoming", G_CALLBACK (incoming_cb), server);
  soup_server_add_handler (server, NULL, request_cb, &self, NULL);
  if (script == NULL || !listen_on_loopback (service, port, &error) || !write_log (&self, &error) ||
      !g_spawn_async (NULL, (GStrv) command, NULL, flags, NULL, NULL, &self.child, &error))
    {
      g_printerr ("driftwood: %s\n", error->message);
      return DW_PROCESS_NOT_EXECUTABLE;
    }

  g_child_watch_add (self.child, child_exited_cb, &self);
  while (self.exit_code < 0)
    g_main_context_iteration (NULL, TRUE);

  g_socket_service_stop (service);
  soup_server_disconnect (server);
  return self.exit_code;
}
