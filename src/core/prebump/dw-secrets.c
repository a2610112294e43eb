#include "prebump/dw-secrets.h"

#include "base/dw-time.h"
#include "check/dw-prebump-result.h"
#include "config/dw-config.h"
#include "os/dw-files.h"
#include "os/dw-system.h"
#include "secrets/dw-secret-patterns.h"

#include <glib/gstdio.h>
#include <string.h>

#define MAX_FILE_SIZE 65536
#define OLD_AFTER_DAYS 90

/* Masking anything shorter would eat ordinary words. */
#define MIN_SECRET_LENGTH 8

struct DwSecrets
{
  GPtrArray *values;
  GPtrArray *copies; /* Absolute paths. */
};

DwSecrets *
dw_secrets_new (void)
{
  DwSecrets *self = g_new0 (DwSecrets, 1);

  self->values = g_ptr_array_new_with_free_func (g_free);
  self->copies = g_ptr_array_new_with_free_func (g_free);
  return self;
}

void
dw_secrets_free (DwSecrets *self)
{
  dw_secrets_take_back (self);
  g_ptr_array_unref (self->values);
  g_ptr_array_unref (self->copies);
  g_free (self);
}

static void
add_secret (DwSecrets *self, const char *text)
{
  if (text != NULL && strlen (text) >= MIN_SECRET_LENGTH)
    g_ptr_array_add (self->values, g_strdup (text));
}

void
dw_secrets_add_value (DwSecrets *self, const char *value)
{
  g_autofree char *login = NULL;

  if (strstr (value, "://") == NULL)
    add_secret (self, value);
  else if (g_uri_split (value, G_URI_FLAGS_ENCODED, NULL, &login, NULL, NULL, NULL, NULL, NULL,
                        NULL))
    add_secret (self, login);
}

static void
learn_from_text (DwSecrets *self, const char *text)
{
  g_autoptr (GArray) spans = dw_secrets_find (text, DW_SECRETS_IN_LOGINS);

  for (guint i = 0; i < spans->len; i++)
    {
      DwSpan span = g_array_index (spans, DwSpan, i);
      g_autofree char *word = g_strndup (text + span.start, span.end - span.start);

      add_secret (self, word);
    }
}

static gboolean
check_hygiene (const char *path, gboolean is_credential, GPtrArray *warnings, GError **error)
{
  DwStamp stamp;
  guint mode;

  if (!dw_files_get_mode (path, &mode, error))
    return FALSE;
  if (!dw_stamp_take (&stamp, path))
    return dw_files_fail (error, path);

  if (stamp.size > MAX_FILE_SIZE)
    return dw_failure_set (error, DW_FAILURE_CONFIG, "%s is larger than %d bytes", path,
                           MAX_FILE_SIZE);
  if (is_credential && (mode & 077) != 0)
    return dw_failure_set (error, DW_FAILURE_CONFIG,
                           "%s has mode %04o, which lets others use it; make it 0600", path, mode);

  if (is_credential && dw_time_now () - stamp.mtime_ns / 1000000 > OLD_AFTER_DAYS * DW_TIME_DAY)
    g_ptr_array_add (warnings, g_strdup_printf ("%s is older than %d days, and may have expired",
                                                path, OLD_AFTER_DAYS));
  return TRUE;
}

static gboolean
copy_file (DwSecrets *self, const char *path, const char *real_home, const DwSandbox *sandbox,
           GError **error)
{
  const char *below = dw_path_get_below (path, real_home);
  g_autofree char *name = below != NULL ? g_strdup (below) : g_path_get_basename (path);
  g_autofree char *text = NULL;
  gsize length;

  if (!g_file_get_contents (path, &text, &length, error))
    return FALSE;

  learn_from_text (self, text);
  g_ptr_array_add (self->copies, g_build_filename (sandbox->home, name, NULL));
  return dw_sandbox_write (sandbox, name, text, (gssize) length, error);
}

static gboolean
lend_list (DwSecrets *self, const char *const *patterns, gboolean are_credentials,
           const DwSandbox *sandbox, GPtrArray *warnings, GError **error)
{
  g_autoptr (DwHome) home = dw_home_new_local ();
  g_autofree char *real_home = g_canonicalize_filename (home->path, NULL);

  for (const char *const *pattern = patterns; *pattern != NULL; pattern++)
    {
      g_autofree char *expanded = dw_home_expand (home, *pattern);
      g_autofree char *path =
          expanded != NULL ? g_canonicalize_filename (expanded, real_home) : NULL;

      if (path == NULL || !g_file_test (path, G_FILE_TEST_IS_REGULAR))
        continue;
      if (!check_hygiene (path, are_credentials, warnings, error) ||
          !copy_file (self, path, real_home, sandbox, error))
        return FALSE;
    }
  return TRUE;
}

gboolean
dw_secrets_lend_files (DwSecrets *self, const DwPrebumpSpec *settings, const DwSandbox *sandbox,
                       GPtrArray *warnings, GError **error)
{
  g_autoptr (GError) cause = NULL;

  if (lend_list (self, settings->credential_files, TRUE, sandbox, warnings, &cause) &&
      lend_list (self, settings->support_files, FALSE, sandbox, warnings, &cause))
    return TRUE;
  return dw_failure_set (error, DW_FAILURE_CONFIG, "hygiene_failed: %s", cause->message);
}

void
dw_secrets_take_back (DwSecrets *self)
{
  for (guint i = 0; i < self->copies->len; i++)
    {
      const char *path = self->copies->pdata[i];
      g_autofree char *text = NULL;

      if (g_file_test (path, G_FILE_TEST_IS_REGULAR) &&
          g_file_get_contents (path, &text, NULL, NULL))
        learn_from_text (self, text);
      dw_files_remove_tree (path, NULL);
    }
  g_ptr_array_set_size (self->copies, 0);
}

static gboolean
mask (const DwSecrets *self, char *data, gsize size)
{
  gboolean changed = FALSE;

  for (guint i = 0; i < self->values->len; i++)
    {
      const char *secret = self->values->pdata[i];
      gsize length = strlen (secret);

      for (char *at = data; (at = dw_memory_find (at, size - (at - data), secret)) != NULL;
           at += length)
        {
          memset (at, '*', length);
          changed = TRUE;
        }
    }
  return changed;
}

void
dw_secrets_mask (const DwSecrets *self, char *text)
{
  mask (self, text, strlen (text));
}

static void
mask_file (const DwSecrets *self, const char *path)
{
  g_autofree char *data = NULL;
  gsize size;

  if (!g_file_get_contents (path, &data, &size, NULL) ||
      (mask (self, data, size) && !dw_files_write_private (path, data, (gssize) size, NULL)))
    g_unlink (path);
}

/* Links are not followed: one may lead to the user's own files. */
void
dw_secrets_mask_files (const DwSecrets *self, const char *path)
{
  g_autoptr (GDir) folder = NULL;
  const char *name;

  if (self->values->len == 0 || g_file_test (path, G_FILE_TEST_IS_SYMLINK))
    return;

  if (g_file_test (path, G_FILE_TEST_IS_REGULAR))
    mask_file (self, path);

  folder = g_dir_open (path, 0, NULL);
  while (folder != NULL && (name = g_dir_read_name (folder)) != NULL)
    {
      g_autofree char *child = g_build_filename (path, name, NULL);

      dw_secrets_mask_files (self, child);
    }
}
