/* The service's operations on stars, names, tags and kept copies. */
#include "service/dw-service-private.h"

#include "base/dw-text.h"
#include "index/dw-catalog.h"
#include "index/dw-omissions.h"
#include "index/refresh/dw-auto-keep.h"
#include "library/dw-annotations.h"
#include "library/dw-archive.h"
#include "library/dw-ledger.h"
#include "os/dw-files.h"

#include <glib/gi18n.h>

/* Makes the index show a change that the library already has. Then copies what @keep asks for, if
 * it is not NULL. */
static gboolean
publish (DwService *self, const DwKeepOptions *keep, GCancellable *cancellable, GError **error)
{
  gboolean is_done = FALSE;

  for (DwAttempt attempt = { self, cancellable }; dw_attempt_next (&attempt, error);)
    is_done = dw_library_sync_apply (attempt.index, FALSE, &attempt.error) &&
              (keep == NULL || dw_auto_keep_run (attempt.index, keep, cancellable, &attempt.error));
  return is_done;
}

gboolean
dw_service_star (DwService *self, const DwSession *session, gboolean starred,
                 GCancellable *cancellable, GError **error)
{
  const DwKeepOptions keep = { .scope = DW_KEEP_FAMILY, .session = session, .never_wait = TRUE };

  g_return_val_if_fail (self != NULL && session != NULL, FALSE);

  return dw_annotations_star (self->context->config, session, starred, error) &&
         publish (self, starred ? &keep : NULL, cancellable, error);
}

gboolean
dw_service_rename (DwService *self, const DwSession *session, const char *name,
                   GCancellable *cancellable, GError **error)
{
  g_return_val_if_fail (self != NULL && session != NULL, FALSE);

  return dw_annotations_rename (self->context->config, session, name, error) &&
         publish (self, NULL, cancellable, error);
}

/* A tag is stored as one line without terminal codes, so that is what must not be blank. */
static gboolean
validate_tags (const char *const *tags, GError **error)
{
  for (; tags != NULL && *tags != NULL; tags++)
    {
      g_autofree char *valid = g_utf8_make_valid (*tags, -1);
      g_autofree char *line = dw_text_to_line (valid, DW_TITLE_MAX_CHARS);

      if (dw_text_is_blank (line))
        {
          g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
                               _ ("A tag cannot be blank"));
          return FALSE;
        }
    }
  return TRUE;
}

static gboolean
store_tags (DwService *self, const DwSession *session, const char *const *tags, gboolean on,
            GError **error)
{
  for (; tags != NULL && *tags != NULL; tags++)
    if (!dw_annotations_tag (self->context->config, session, *tags, on, error))
      return FALSE;
  return TRUE;
}

/* Either list may be NULL. Removal comes first, so that a tag can change its case. */
static gboolean
change_tags (DwService *self, const DwSession *session, const char *const *removed,
             const char *const *added, GCancellable *cancellable, GError **error)
{
  return validate_tags (removed, error) && validate_tags (added, error) &&
         store_tags (self, session, removed, FALSE, error) &&
         store_tags (self, session, added, TRUE, error) && publish (self, NULL, cancellable, error);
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

/* Fails if @session, or with NULL any history, could not be read, and so may have no whole copy. */
static gboolean
check_readable (DwIndex *index, const DwSession *session, GError **error)
{
  g_autoptr (GPtrArray) family = NULL;
  g_autoptr (GPtrArray) omissions = NULL;

  if (session != NULL)
    {
      family = dw_auto_keep_list_family (index, session, error);
      for (guint i = 0; family != NULL && i < family->len; i++)
        if (dw_index_is_unreadable (index, ((const DwSession *) family->pdata[i])->path, error))
          {
            g_prefix_error (error, "%s ", _ ("The session could not be kept."));
            return FALSE;
          }
      return family != NULL;
    }

  omissions = dw_index_list_omissions (index, NULL, error);
  for (guint i = 0; omissions != NULL && i < omissions->len; i++)
    if (((const DwOmission *) omissions->pdata[i])->cause == DW_OMISSION_UNREADABLE)
      {
        g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_FAILED,
                             _ ("Some history cannot be read, and was not kept. The rest was."));
        return FALSE;
      }
  return omissions != NULL;
}

static gboolean
settle_mirrors (DwArchive *archive, const DwSession *session, DwMirrorFate fate, GError **error)
{
  g_autoptr (GPtrArray) versions = dw_archive_list_versions (archive, session, error);

  for (guint i = 0; versions != NULL && i < versions->len; i++)
    {
      const DwArchiveVersion *version = versions->pdata[i];

      if (version->is_held && !dw_archive_settle_mirror (archive, version->version_id, fate, error))
        return FALSE;
    }
  return versions != NULL;
}

/* For the family of @session, or for all if that is NULL. */
static gboolean
decide_held (DwIndex *index, const DwSession *session, gboolean keep, guint *count,
             GCancellable *cancellable, GError **error)
{
  g_autoptr (GPtrArray) sessions = session != NULL
                                       ? dw_auto_keep_list_family (index, session, error)
                                       : dw_auto_keep_list_held (index, error);
  g_autoptr (DwArchive) archive = NULL;

  if (sessions == NULL)
    return FALSE;
  if (count != NULL)
    *count = sessions->len;
  if (sessions->len == 0)
    return TRUE;

  archive = dw_archive_open_to_write (dw_index_get_context (index), cancellable, error);
  for (guint i = 0; archive != NULL && i < sessions->len; i++)
    if (!settle_mirrors (archive, sessions->pdata[i], keep ? DW_MIRROR_KEEP : DW_MIRROR_DROP,
                         error))
      return FALSE;
  return archive != NULL && dw_archive_commit (archive, error) &&
         dw_library_sync_apply (index, !keep, error);
}

gboolean
dw_service_decide_held (DwService *self, gboolean keep, guint *count, GCancellable *cancellable,
                        GError **error)
{
  gboolean is_done = FALSE;

  g_return_val_if_fail (self != NULL, FALSE);

  for (DwAttempt attempt = { self, cancellable }; dw_attempt_next (&attempt, error);)
    is_done = decide_held (attempt.index, NULL, keep, count, cancellable, &attempt.error);
  return is_done;
}

GPtrArray *
dw_service_list_held (DwService *self, GCancellable *cancellable, GError **error)
{
  GPtrArray *sessions = NULL;

  g_return_val_if_fail (self != NULL, NULL);

  for (DwAttempt attempt = { self, cancellable }; dw_attempt_next (&attempt, error);)
    sessions = dw_auto_keep_list_held (attempt.index, &attempt.error);
  return sessions;
}

gboolean
dw_service_keep (DwService *self, const DwSession *session, DwProgressFunc progress, gpointer data,
                 GCancellable *cancellable, GError **error)
{
  const DwKeepOptions options = { session != NULL ? DW_KEEP_FAMILY : DW_KEEP_ALL, session, progress,
                                  data };
  gboolean is_done = FALSE;

  g_return_val_if_fail (self != NULL, FALSE);

  for (DwAttempt attempt = { self, cancellable }; dw_attempt_next (&attempt, error);)
    is_done = ((session != NULL && !session->missing) ||
               decide_held (attempt.index, session, TRUE, NULL, cancellable, &attempt.error)) &&
              dw_auto_keep_run (attempt.index, &options, cancellable, &attempt.error) &&
              check_readable (attempt.index, session, &attempt.error);
  return is_done;
}

/* @number is that of one version, or 0 for all that make the session whole. */
static gboolean
choose_versions (DwIndex *index, GHashTable *kept, const DwSession *session, guint number,
                 GPtrArray *chosen, GError **error)
{
  g_autofree char *name = dw_session_dup_name (session);
  GPtrArray *versions = g_hash_table_lookup (kept, name);

  if (versions == NULL)
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, _ ("There is no kept copy of %s"), name);
  else if (number > versions->len)
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, _ ("The copy of %s has no version %u"),
                 name, number);
  else if (number == 0)
    return dw_auto_keep_choose_versions (index, session, versions, chosen, error);
  else
    {
      g_ptr_array_add (chosen, versions->pdata[number - 1]);
      return TRUE;
    }
  return FALSE;
}

static GStrv
restore_family (DwIndex *index, const DwSession *session, const DwRestoreOptions *options,
                GError **error)
{
  g_autoptr (GPtrArray) family = dw_auto_keep_list_family (index, session, error);
  g_autoptr (DwArchive) archive =
      family != NULL ? dw_archive_open_to_restore (dw_index_get_context (index), error) : NULL;
  g_autoptr (GHashTable) kept = archive != NULL ? dw_archive_list (archive, error) : NULL;
  g_autoptr (GPtrArray) chosen = g_ptr_array_new ();
  g_auto (GStrv) written = NULL;

  if (kept == NULL || !choose_versions (index, kept, session,
                                        options != NULL ? options->version : 0, chosen, error))
    return NULL;

  for (guint i = 1; i < family->len; i++)
    choose_versions (index, kept, family->pdata[i], 0, chosen, NULL);

  written = dw_archive_restore (archive, chosen, options != NULL ? options->folder : NULL, error);
  if (written == NULL || written[0] != NULL)
    return g_steal_pointer (&written);

  g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_EXISTS,
                       _ ("The session’s files are all there already. Nothing was written."));
  return NULL;
}

gboolean
dw_service_restore (DwService *self, const DwSession *session, const DwRestoreOptions *options,
                    GStrv *written, GCancellable *cancellable, GError **error)
{
  g_auto (GStrv) paths = NULL;

  g_return_val_if_fail (self != NULL && session != NULL, FALSE);

  for (DwAttempt attempt = { self, cancellable }; dw_attempt_next (&attempt, error);)
    paths = restore_family (attempt.index, session, options, &attempt.error);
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
forget_usage (const DwConfig *config, GPtrArray *sessions, GError **error)
{
  g_autoptr (DwLedger) ledger = dw_ledger_open (config, error);

  for (guint i = 0; ledger != NULL && i < sessions->len; i++)
    dw_ledger_remove (ledger, ((DwSession *) sessions->pdata[i])->agent,
                      ((DwSession *) sessions->pdata[i])->id);
  return ledger != NULL && dw_ledger_commit (ledger, error);
}

/* The star goes first, or a refresh would keep the session again. The lock on the copies is held
 * until the index has caught up, for the same reason. */
static gboolean
forget_family (DwIndex *index, const DwSession *session, GCancellable *cancellable, GError **error)
{
  g_autoptr (GPtrArray) family = dw_auto_keep_list_family (index, session, error);
  g_autoptr (DwArchive) archive =
      family != NULL ? dw_archive_open_to_write (dw_index_get_context (index), cancellable, error)
                     : NULL;

  if (archive == NULL ||
      !dw_annotations_forget (dw_index_get_context (index)->config, family, error))
    return FALSE;
  for (guint i = 0; i < family->len; i++)
    if (!dw_archive_forget (archive, family->pdata[i], error))
      return FALSE;
  return dw_archive_commit (archive, error) &&
         forget_usage (dw_index_get_context (index)->config, family, error) &&
         dw_library_sync_apply (index, TRUE, error);
}

static gboolean
will_be_kept_again (DwService *self, const DwSession *session)
{
  g_autoptr (DwSession) parent =
      session->parent_id != NULL
          ? dw_service_get_session (self, session->agent, session->parent_id, NULL, NULL)
          : NULL;

  return self->context->config->keep_all ||
         (parent != NULL && parent->kept && !parent->is_only_mirrored);
}

DwSession *
dw_service_resolve_counted (DwService *self, const char *name, GCancellable *cancellable,
                            GError **error)
{
  DwSession *session = NULL;

  g_return_val_if_fail (self != NULL && name != NULL, NULL);

  for (DwAttempt attempt = { self, cancellable }; dw_attempt_next (&attempt, error);)
    session = dw_index_resolve_counted (attempt.index, name, &attempt.error);
  return session;
}

gboolean
dw_service_forget (DwService *self, const DwSession *session, DwForgetResult *result,
                   GCancellable *cancellable, GError **error)
{
  gboolean is_done = FALSE;

  g_return_val_if_fail (self != NULL && session != NULL, FALSE);

  for (DwAttempt attempt = { self, cancellable }; dw_attempt_next (&attempt, error);)
    is_done = forget_family (attempt.index, session, cancellable, &attempt.error);

  if (is_done && result != NULL)
    *result = (DwForgetResult){
      .session = session,
      .is_listed = !session->missing,
      .will_be_kept_again = !session->missing && will_be_kept_again (self, session),
    };
  return is_done;
}

GArray *
dw_service_list_versions (DwService *self, const DwSession *session, GError **error)
{
  g_autoptr (DwArchive) archive = NULL;
  g_autoptr (GPtrArray) stored = NULL;
  GArray *versions;

  g_return_val_if_fail (self != NULL && session != NULL, NULL);

  archive = dw_archive_open (self->context, error);
  stored = archive != NULL ? dw_archive_list_versions (archive, session, error) : NULL;
  if (stored == NULL)
    return NULL;

  versions = g_array_new (FALSE, FALSE, sizeof (DwKeptVersion));
  for (guint i = 0; i < stored->len; i++)
    {
      const DwArchiveVersion *from = stored->pdata[i];
      const DwKeptVersion version = {
        .number = i + 1,
        .kept_at = from->kept_at,
        .n_events = from->n_events,
        .n_unreadable = from->n_unreadable,
        .original_size = from->size,
        .is_fullest = from == dw_archive_versions_get_fullest (stored),
      };

      g_array_append_val (versions, version);
    }
  return versions;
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
  space->path = g_intern_string (path);
  space->n_sessions = g_hash_table_size (kept);
  if (space->n_sessions > 0 && dw_stamp_take (&stamp, path))
    space->stored_size = stamp.size;
  g_hash_table_iter_init (&iter, kept);
  while (g_hash_table_iter_next (&iter, NULL, &versions))
    space->original_size += dw_archive_versions_get_fullest (versions)->size;
  return TRUE;
}
