#include "dw-net.h"

#include "dw-net-proxy.h"
#include "http/dw-fetch.h"
#include "os/dw-stdio.h"
#include "json/dw-json.h"

#include <libsoup/soup.h>
#include <stdio.h>
#include <string.h>

typedef struct
{
  SoupMessage *message;
  GCancellable *timeout;
  GInputStream *stream;
  GString *body;
  GError *error;
  gboolean is_done;
} Fetch;

static gboolean
choose_certificates (SoupSession *session, GError **error)
{
  const char *setting = dw_net_get_setting ("ssl_cert_file");
  g_autofree char *path = setting != NULL ? g_canonicalize_filename (setting, NULL) : NULL;
  g_autoptr (GTlsDatabase) certificates = NULL;

  if (path == NULL)
    return TRUE;

  certificates = g_tls_file_database_new (path, error);
  if (certificates == NULL)
    {
      g_prefix_error (error, "SSL_CERT_FILE: ");
      return FALSE;
    }
  soup_session_set_tls_database (session, certificates);
  return TRUE;
}

static void
restarted_cb (SoupMessage *message, gpointer data)
{
  GUri *first = data;
  GUri *next = soup_message_get_uri (message);

  if (g_strcmp0 (g_uri_get_scheme (first), g_uri_get_scheme (next)) != 0 ||
      g_strcmp0 (g_uri_get_host (first), g_uri_get_host (next)) != 0 ||
      g_uri_get_port (first) != g_uri_get_port (next))
    soup_message_headers_remove (soup_message_get_request_headers (message), "Authorization");
}

static void
authorize (SoupMessage *message, const char *authorization)
{
  g_autofree char *value = g_strdup (authorization);

  soup_message_headers_replace (soup_message_get_request_headers (message), "Authorization",
                                g_strdelimit (g_strchomp (value), "\r\n", ' '));
  g_object_set_data_full (G_OBJECT (message), "first-uri",
                          g_uri_ref (soup_message_get_uri (message)), (GDestroyNotify) g_uri_unref);
  g_signal_connect (message, "restarted", G_CALLBACK (restarted_cb),
                    soup_message_get_uri (message));
}

static void read_more (Fetch *self);

static void
read_cb (GObject *stream, GAsyncResult *result, gpointer data)
{
  Fetch *self = data;
  g_autoptr (GBytes) bytes = g_input_stream_read_bytes_finish (self->stream, result, &self->error);
  gsize size = bytes != NULL ? g_bytes_get_size (bytes) : 0;

  if (self->body->len + size > DW_FETCH_SIZE_LIMIT)
    g_set_error (&self->error, G_IO_ERROR, G_IO_ERROR_MESSAGE_TOO_LARGE,
                 "the answer is larger than %" G_GSIZE_FORMAT " bytes", DW_FETCH_SIZE_LIMIT);

  self->is_done = size == 0 || self->error != NULL;
  if (!self->is_done)
    {
      g_string_append_len (self->body, g_bytes_get_data (bytes, NULL), (gssize) size);
      read_more (self);
    }
}

static void
read_more (Fetch *self)
{
  g_input_stream_read_bytes_async (self->stream, 65536, G_PRIORITY_DEFAULT, self->timeout, read_cb,
                                   self);
}

static void
sent_cb (GObject *session, GAsyncResult *result, gpointer data)
{
  Fetch *self = data;

  self->stream = soup_session_send_finish (SOUP_SESSION (session), result, &self->error);
  self->is_done = self->stream == NULL;
  if (!self->is_done)
    read_more (self);
}

static gboolean
timeout_cb (gpointer cancellable)
{
  g_cancellable_cancel (cancellable);
  return G_SOURCE_CONTINUE;
}

static DwFetchStatus
report_error (const GError *error)
{
  gboolean timed_out = g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);

  /* Not g_printerr(), which converts to the locale: the caller reads UTF-8. */
  (void) fprintf (stderr, "%s\n", timed_out ? "timed out" : error->message);

  /* These mean that a server responded, but with something invalid. */
  if (error->domain == SOUP_SESSION_ERROR ||
      g_error_matches (error, G_IO_ERROR, G_IO_ERROR_MESSAGE_TOO_LARGE) ||
      g_error_matches (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA))
    return DW_FETCH_FAILED;
  return DW_FETCH_UNREACHABLE;
}

/* An answer to an https request that came without TLS is the proxy's refusal of a tunnel. */
static gboolean
is_from_proxy (SoupMessage *message)
{
  return soup_message_get_status (message) == SOUP_STATUS_PROXY_AUTHENTICATION_REQUIRED ||
         (g_str_equal (g_uri_get_scheme (soup_message_get_uri (message)), "https") &&
          soup_message_get_tls_peer_certificate (message) == NULL);
}

static DwFetchStatus
report_status (const Fetch *self)
{
  guint status = soup_message_get_status (self->message);
  const char *phrase = soup_message_get_reason_phrase (self->message);
  SoupMessageHeaders *headers = soup_message_get_response_headers (self->message);
  g_autofree char *said = g_strconcat (phrase != NULL ? phrase : "", " ", self->body->str, NULL);
  gboolean is_limited =
      status == 429 ||
      g_strcmp0 (soup_message_headers_get_one (headers, "X-RateLimit-Remaining"), "0") == 0 ||
      g_regex_match_simple ("rate limit|too many requests", said, G_REGEX_CASELESS | G_REGEX_RAW,
                            0);

  if (is_from_proxy (self->message))
    {
      g_printerr ("HTTP error %u from the proxy\n", status);
      return DW_FETCH_UNREACHABLE;
    }

  g_printerr ("HTTP error %u%s\n", status, is_limited ? ": rate limit" : "");
  if (is_limited || status == SOUP_STATUS_REQUEST_TIMEOUT || SOUP_STATUS_IS_SERVER_ERROR (status))
    return DW_FETCH_UNREACHABLE;
  return DW_FETCH_FAILED;
}

static DwFetchStatus
finish (const Fetch *self)
{
  if (self->error != NULL)
    return report_error (self->error);
  if (!SOUP_STATUS_IS_SUCCESSFUL (soup_message_get_status (self->message)))
    return report_status (self);
  if (fwrite (self->body->str, 1, self->body->len, stdout) != self->body->len)
    return DW_FETCH_FAILED;
  return DW_FETCH_OK;
}

static DwFetchStatus
send_message (SoupMessage *message, GProxyResolver *resolver, double timeout_seconds)
{
  g_autoptr (SoupSession) session = soup_session_new_with_options (
      "user-agent", "Driftwood/" DW_VERSION, "proxy-resolver", resolver, "timeout", 0, NULL);
  g_autoptr (GCancellable) timeout = g_cancellable_new ();
  g_autoptr (GString) body = g_string_new (NULL);
  guint timer = g_timeout_add ((guint) (MIN (timeout_seconds, 1e6) * 1000), timeout_cb, timeout);
  Fetch fetch = { .message = message, .timeout = timeout, .body = body };
  DwFetchStatus status;

  fetch.is_done = !choose_certificates (session, &fetch.error);
  if (!fetch.is_done)
    soup_session_send_async (session, message, G_PRIORITY_DEFAULT, timeout, sent_cb, &fetch);
  while (!fetch.is_done)
    g_main_context_iteration (NULL, TRUE);

  status = finish (&fetch);
  g_source_remove (timer);
  g_clear_error (&fetch.error);

  /* Closing the stream first would read the rest of an endless response. */
  soup_session_abort (session);
  g_clear_object (&fetch.stream);
  return status;
}

int
dw_net_fetch (void)
{
  g_autoptr (GInputStream) input = dw_stdio_open_input ();
  g_autoptr (GDataInputStream) lines = g_data_input_stream_new (input);
  g_autofree char *line = g_data_input_stream_read_line (lines, NULL, NULL, NULL);
  g_autoptr (DwJson) request = line != NULL ? dw_json_parse (line, -1, NULL) : NULL;
  const char *url = dw_json_string (request, "url");
  g_autoptr (SoupMessage) message = NULL;
  g_autoptr (GProxyResolver) resolver = NULL;
  g_autoptr (GError) error = NULL;

  if (url != NULL && g_regex_match_simple ("^https?://", url, G_REGEX_CASELESS, 0))
    message = soup_message_new (SOUP_METHOD_GET, url);
  if (message == NULL)
    {
      g_printerr ("not a valid http or https address\n");
      return DW_FETCH_FAILED;
    }

  resolver = dw_net_new_proxy_resolver (message, &error);
  if (resolver == NULL)
    return report_error (error);

  if (dw_json_string (request, "authorization") != NULL)
    authorize (message, dw_json_string (request, "authorization"));
  return send_message (message, resolver, dw_json_double (request, "timeout_seconds"));
}
