/* The service's operations on stars, names, tags and kept copies. */
#include "service/dw-service-private.h"

#include "base/dw-text.h"
#include "os/dw-files.h"

#include <glib/gi18n.h>

gboolean
dw_service_star (DwService *self, const DwSession *session, gboolean starred,
                 GCancellable *cancellable, GError **error)
{
  gboolean is_done = FALSE;

  g_return_val_if_fail (self != NULL && session != NULL, FALSE);

  for (DwAttempt attempt = { self, cancellable }; dw_attempt_next (&attempt, error);)
    is_done = dw_index_star (attempt.index, session, starred, cancellable, &attempt.error);
  return is_done;
}

gboolean
dw_service_rename (DwService *self, const DwSession *session, const char *name,
                   GCancellable *cancellable, GError **error)
{
  gboolean is_done = FALSE;

  g_return_val_if_fail (self != NULL && session != NULL, FALSE);

  for (DwAttempt attempt = { self, cancellable }; dw_attempt_next (&attempt, error);)
    is_done = dw_index_rename (attempt.index, session, name, &attempt.error);
  return is_done;
}

static gboolean
apply_tags (DwIndex *index, const DwSession *session, const char *const *tags, gboolean on,
            GError **error)
{
  for (; tags != NULL && *tags != NULL; tags++)
    if (!dw_index_tag (index, session, *tags, on, error))
      return FALSE;
  return TRUE;
}

static gboolean
validate_tags (const char *const *tags, GError **error)
{
  for (; tags != NULL && *tags != NULL; tags++)
    if (dw_text_is_blank (*tags))
      {
        g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
                             _ ("A tag cannot be blank"));
        return FALSE;
      }
  return TRUE;
}

/* Either list may be NULL. Removal comes first, so that a tag can change its case. */
static gboolean
change_tags (DwService *self, const DwSession *session, const char *const *removed,
             const char *const *added, GCancellable *cancellable, GError **error)
{
  gboolean is_done = FALSE;

  if (!validate_tags (removed, error) || !validate_tags (added, error))
    return FALSE;

  for (DwAttempt attempt = { self, cancellable }; dw_attempt_next (&attempt, error);)
    is_done = apply_tags (attempt.index, session, removed, FALSE, &attempt.error) &&
              apply_tags (attempt.index, session, added, TRUE, &attempt.error);
  return is_done;
}

gboolean
dw_service_tag (DwService *self, const DwSession *session, const char *const *tags, gboolean on,
                GCancellable *cancellable, GError **error)
{
  g_return_val_if_fail (self != NULL && session != NULL && tags != NULL, FALSE);

  return change_tags (self, session, on ? NULL : tags, on ? tags : NULL, cancellable, error);
}

gboolean
dw_service_set_tags (DwService *self, const DwSession *session, const char *const *tags,
                     GCancellable *cancellable, GError **error)
{
  g_autoptr (GPtrArray) removed = g_ptr_array_new_null_terminated (1, NULL, TRUE);

  g_return_val_if_fail (self != NULL && session != NULL && tags != NULL, FALSE);

  for (char **old = session->tags; old != NULL && *old != NULL; old++)
    if (!g_strv_contains (tags, *old))
      g_ptr_array_add (removed, *old);
  return change_tags (self, session, (const char *const *) removed->pdata, tags, cancellable,
                      error);
}

gboolean
dw_service_keep (DwService *self, const DwSession *session, DwProgressFunc progress, gpointer data,
                 GCancellable *cancellable, GError **error)
{
  gboolean is_done = FALSE;

  g_return_val_if_fail (self != NULL, FALSE);

  for (DwAttempt attempt = { self, cancellable }; dw_attempt_next (&attempt, error);)
    is_done = dw_index_keep (attempt.index, session, progress, data, cancellable, &attempt.error);
  return is_done;
}

gboolean
dw_service_restore (DwService *self, const DwSession *session, const DwRestoreOptions *options,
                    GStrv *written, GCancellable *cancellable, GError **error)
{
  g_auto (GStrv) paths = NULL;

  g_return_val_if_fail (self != NULL && session != NULL, FALSE);

  for (DwAttempt attempt = { self, cancellable }; dw_attempt_next (&attempt, error);)
    paths = dw_index_restore (attempt.index, session, options, &attempt.error);
  if (paths == NULL)
    return FALSE;

  if (written != NULL)
    *written = g_steal_pointer (&paths);
  if (self->options.policy == DW_REFRESH_NEVER)
    return TRUE;

  dw_service_invalidate (self);
  return dw_service_prepare (self, cancellable, error);
}

static gboolean
will_be_kept_again (DwService *self, const DwSession *session)
{
  g_autoptr (DwSession) parent =
      session->parent_id != NULL
          ? dw_service_get_session (self, session->agent, session->parent_id, NULL, NULL)
          : NULL;

  return self->context->config->keep_all || (parent != NULL && parent->kept);
}

gboolean
dw_service_forget (DwService *self, const DwSession *session, DwForgetResult *result,
                   GCancellable *cancellable, GError **error)
{
  gboolean is_done = FALSE;

  g_return_val_if_fail (self != NULL && session != NULL, FALSE);

  for (DwAttempt attempt = { self, cancellable }; dw_attempt_next (&attempt, error);)
    is_done = dw_index_forget (attempt.index, session, &attempt.error);

  if (is_done && result != NULL)
    *result = (DwForgetResult){
      .session = session,
      .is_listed = !session->missing,
      .will_be_kept_again = !session->missing && will_be_kept_again (self, session),
    };
  return is_done;
}

GPtrArray *
dw_service_list_versions (DwService *self, const DwSession *session, GError **error)
{
  g_autoptr (DwArchive) archive = NULL;

  g_return_val_if_fail (self != NULL && session != NULL, NULL);

  archive = dw_archive_open (self->context, error);
  return archive != NULL ? dw_archive_list_versions (archive, session, error) : NULL;
}

gboolean
dw_service_measure_kept (DwService *self, DwKeptSpace *space, GError **error)
{
  g_autofree char *path = NULL;
  g_autoptr (DwArchive) archive = NULL;
  g_autoptr (GHashTable) kept = NULL;
  GHashTableIter iter;
  gpointer versions;
  DwStamp stamp;

  g_return_val_if_fail (self != NULL && space != NULL, FALSE);

  *space = (DwKeptSpace){ 0 };
  archive = dw_archive_open (self->context, error);
  kept = archive != NULL ? dw_archive_list (archive, error) : NULL;
  if (kept == NULL)
    return FALSE;

  path = dw_archive_dup_path (self->context->config);
  space->n_sessions = g_hash_table_size (kept);
  if (space->n_sessions > 0 && dw_stamp_take (&stamp, path))
    space->stored_size = stamp.size;
  g_hash_table_iter_init (&iter, kept);
  while (g_hash_table_iter_next (&iter, NULL, &versions))
    space->original_size += dw_archive_versions_get_fullest (versions)->size;
  return TRUE;
}
