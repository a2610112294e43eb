#include "support/dw-test-server.h"

#include <string.h>

struct DwTestServer
{
  GSocket *listening;
  GSocket *refusing;
  GCancellable *stop;
  GThread *acceptor;
  GStringChunk *strings;

  GMutex lock;
  GCond arrived;
  GHashTable *bytes; /* Both by path. */
  GHashTable *endings;
  GString *requests;
  guint n_awaited;
  const char *demanded;
  const char *refusal;
};

static GSocket *
bind_loopback (void)
{
  GSocket *socket = g_socket_new (G_SOCKET_FAMILY_IPV4, G_SOCKET_TYPE_STREAM, 0, NULL);
  g_autoptr (GSocketAddress) address = g_inet_socket_address_new_from_string ("127.0.0.1", 0);

  g_assert_true (g_socket_bind (socket, address, FALSE, NULL));
  return socket;
}

static gboolean
send_all (DwTestServer *self, GSocket *socket, const char *data, gsize size)
{
  gssize count = 0;

  for (gsize sent = 0; sent < size && count >= 0; sent += count)
    count = g_socket_send (socket, data + sent, size - sent, self->stop, NULL);
  return count >= 0;
}

static char *
read_head (DwTestServer *self, GSocket *socket)
{
  GString *head = g_string_new (NULL);
  char buffer[4096];
  gssize count;

  while (strstr (head->str, "\r\n\r\n") == NULL &&
         (count = g_socket_receive (socket, buffer, sizeof buffer, self->stop, NULL)) > 0)
    g_string_append_len (head, buffer, count);
  return g_string_free (head, FALSE);
}

static void
serve_cb (gpointer item, gpointer data)
{
  DwTestServer *self = data;
  g_autoptr (GSocket) socket = item;
  g_autofree char *head = read_head (self, socket);
  g_auto (GStrv) words = g_strsplit (head, " ", 3);
  const char *path = g_strv_length (words) == 3 ? words[1] : "";
  g_autofree char *flood = g_strnfill (65536, 'x');
  const char *bytes;
  DwTestEnding ending;

  g_mutex_lock (&self->lock);
  g_string_append (self->requests, head);
  self->n_awaited -= self->n_awaited > 0;
  g_cond_broadcast (&self->arrived);
  while (self->n_awaited > 0)
    g_cond_wait (&self->arrived, &self->lock);
  bytes = g_hash_table_lookup (self->bytes, path);
  if (self->demanded != NULL && strstr (head, self->demanded) == NULL)
    bytes = self->refusal;
  ending = GPOINTER_TO_INT (g_hash_table_lookup (self->endings, path));
  g_mutex_unlock (&self->lock);

  if (bytes == NULL)
    bytes = "HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n";
  send_all (self, socket, bytes, strlen (bytes));
  if (ending == DW_TEST_THEN_STALL)
    g_socket_condition_wait (socket, G_IO_IN, self->stop, NULL);
  while (ending == DW_TEST_THEN_FLOOD && send_all (self, socket, flood, 65536))
    continue;
}

static gpointer
accept_worker (gpointer data)
{
  DwTestServer *self = data;
  GThreadPool *pool = g_thread_pool_new (serve_cb, self, -1, FALSE, NULL);
  GSocket *socket;

  while ((socket = g_socket_accept (self->listening, self->stop, NULL)) != NULL)
    g_thread_pool_push (pool, socket, NULL);
  g_thread_pool_free (pool, FALSE, TRUE);
  return NULL;
}

DwTestServer *
dw_test_server_new (void)
{
  DwTestServer *self = g_new0 (DwTestServer, 1);

  g_mutex_init (&self->lock);
  g_cond_init (&self->arrived);
  self->listening = bind_loopback ();
  self->refusing = bind_loopback ();
  self->stop = g_cancellable_new ();
  self->strings = g_string_chunk_new (256);
  self->bytes = g_hash_table_new (g_str_hash, g_str_equal);
  self->endings = g_hash_table_new (g_str_hash, g_str_equal);
  self->requests = g_string_new (NULL);
  g_assert_true (g_socket_listen (self->listening, NULL));
  self->acceptor = g_thread_new ("server", accept_worker, self);
  return self;
}

void
dw_test_server_hold (DwTestServer *self, guint count)
{
  g_mutex_lock (&self->lock);
  self->n_awaited = count;
  g_cond_broadcast (&self->arrived);
  g_mutex_unlock (&self->lock);
}

void
dw_test_server_demand (DwTestServer *self, const char *text, const char *refusal)
{
  g_mutex_lock (&self->lock);
  self->demanded = text;
  self->refusal = refusal;
  g_mutex_unlock (&self->lock);
}

void
dw_test_server_free (DwTestServer *self)
{
  dw_test_server_hold (self, 0);
  g_cancellable_cancel (self->stop);
  g_thread_join (self->acceptor);
  g_object_unref (self->listening);
  g_object_unref (self->refusing);
  g_object_unref (self->stop);
  g_string_chunk_free (self->strings);
  g_hash_table_unref (self->bytes);
  g_hash_table_unref (self->endings);
  g_string_free (self->requests, TRUE);
  g_cond_clear (&self->arrived);
  g_mutex_clear (&self->lock);
  g_free (self);
}

static const char *
make_url (DwTestServer *self, GSocket *socket, const char *path)
{
  g_autoptr (GSocketAddress) address = g_socket_get_local_address (socket, NULL);
  g_autofree char *url =
      g_strdup_printf ("http://127.0.0.1:%u%s",
                       g_inet_socket_address_get_port (G_INET_SOCKET_ADDRESS (address)), path);

  return g_string_chunk_insert (self->strings, url);
}

const char *
dw_test_server_url (DwTestServer *self, const char *path)
{
  return make_url (self, self->listening, path);
}

const char *
dw_test_server_refusing_url (DwTestServer *self)
{
  return make_url (self, self->refusing, "/");
}

void
dw_test_server_misbehave (DwTestServer *self, const char *path, const char *bytes,
                          DwTestEnding ending)
{
  char *key = g_string_chunk_insert (self->strings, path);

  g_mutex_lock (&self->lock);
  g_hash_table_insert (self->bytes, key, g_string_chunk_insert (self->strings, bytes));
  g_hash_table_insert (self->endings, key, GINT_TO_POINTER (ending));
  g_mutex_unlock (&self->lock);
}

void
dw_test_server_answer (DwTestServer *self, const char *path, int status, const char *headers,
                       const char *body)
{
  g_autofree char *bytes =
      g_strdup_printf ("HTTP/1.1 %d Test\r\nConnection: close\r\nContent-Length: %zu\r\n%s\r\n%s",
                       status, strlen (body), headers, body);

  dw_test_server_misbehave (self, path, bytes, DW_TEST_THEN_CLOSE);
}

char *
dw_test_server_dup_requests (DwTestServer *self)
{
  char *requests;

  g_mutex_lock (&self->lock);
  requests = g_strdup (self->requests->str);
  g_mutex_unlock (&self->lock);
  return requests;
}
