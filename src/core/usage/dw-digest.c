#include "usage/dw-digest.h"

#include "index/dw-catalog.h"

/* The listed sessions, with their subagents. */
typedef struct
{
  GPtrArray *listed;
  GPtrArray *members;
  GHashTable *owners; /* By a member's name, the listed session that it counts towards. */
} Families;

static void
families_clear (Families *self)
{
  g_clear_pointer (&self->listed, g_ptr_array_unref);
  g_ptr_array_unref (self->members);
  g_hash_table_unref (self->owners);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Families, families_clear)

static DwSession *
get_owner (const Families *self, const DwSession *member)
{
  g_autofree char *name = dw_session_dup_name (member);

  return g_hash_table_lookup (self->owners, name);
}

/* Each session counts once, which also ends a cycle of parents. */
static void
add_member (Families *self, DwSession *member, DwSession *owner)
{
  if (get_owner (self, member) != NULL)
    return;
  g_ptr_array_add (self->members, dw_session_ref (member));
  g_hash_table_insert (self->owners, dw_session_dup_name (member), owner);
}

static gboolean
add_members (Families *self, DwIndex *index, GError **error)
{
  for (guint i = 0; i < self->listed->len; i++)
    add_member (self, self->listed->pdata[i], self->listed->pdata[i]);

  for (guint i = 0; i < self->members->len; i++)
    {
      const DwSession *parent = self->members->pdata[i];
      g_autoptr (DwFilter) filter = NULL;
      g_autoptr (GPtrArray) children = NULL;

      if (parent->n_subagents == 0)
        continue;
      filter = dw_filter_new_for_subagents (parent);
      children = dw_index_list (index, filter, error);
      if (children == NULL)
        return FALSE;
      for (guint j = 0; j < children->len; j++)
        add_member (self, children->pdata[j], get_owner (self, parent));
    }
  return TRUE;
}

static void
entry_clear (gpointer data)
{
  dw_session_unref (((DwDigestEntry *) data)->session);
}

static void
project_clear (gpointer data)
{
  g_array_unref (((DwDigestProject *) data)->entries);
}

static DwDigest *
ensure_digest (GHashTable *digests, DwDay day)
{
  DwDigest *self = g_hash_table_lookup (digests, GUINT_TO_POINTER (day));

  if (self != NULL)
    return self;

  self = g_atomic_rc_box_new0 (DwDigest);
  *self = (DwDigest){ day, g_array_new (FALSE, FALSE, sizeof (DwDigestProject)),
                      .sum = DW_USAGE_SUM_INIT };
  g_array_set_clear_func (self->projects, project_clear);
  g_hash_table_insert (digests, GUINT_TO_POINTER (day), self);
  return self;
}

static DwDigestProject *
ensure_project (DwDigest *self, const char *path)
{
  DwDigestProject project = { path, .sum = DW_USAGE_SUM_INIT };

  for (guint i = 0; i < self->projects->len; i++)
    if (g_strcmp0 (g_array_index (self->projects, DwDigestProject, i).path, path) == 0)
      return &g_array_index (self->projects, DwDigestProject, i);

  project.entries = g_array_new (FALSE, FALSE, sizeof (DwDigestEntry));
  g_array_set_clear_func (project.entries, entry_clear);
  g_array_append_val (self->projects, project);
  return &g_array_index (self->projects, DwDigestProject, self->projects->len - 1);
}

static void
count (DwDigest *self, DwSession *session, const DwUsageSum *sum)
{
  DwDigestProject *project = ensure_project (self, session->project);
  GArray *entries = project->entries;
  guint position = entries->len;

  while (position > 0 && g_array_index (entries, DwDigestEntry, position - 1).session != session)
    position--;
  if (position == 0)
    {
      g_array_append_val (entries,
                          ((DwDigestEntry){ dw_session_ref (session), DW_USAGE_SUM_INIT }));
      position = entries->len;
      self->n_sessions++;
    }

  dw_usage_sum_add (&g_array_index (entries, DwDigestEntry, position - 1).sum, sum);
  dw_usage_sum_add (&project->sum, sum);
  dw_usage_sum_add (&self->sum, sum);
}

static int
compare_entries (gconstpointer a, gconstpointer b)
{
  const DwSession *first = ((const DwDigestEntry *) a)->session;
  const DwSession *second = ((const DwDigestEntry *) b)->session;
  gint64 lead = (first->updated_at - dw_session_get_duration (first)) -
                (second->updated_at - dw_session_get_duration (second));

  return (lead > 0) - (lead < 0);
}

static int
compare_projects (gconstpointer a, gconstpointer b)
{
  return compare_entries (((const DwDigestProject *) a)->entries->data,
                          ((const DwDigestProject *) b)->entries->data);
}

static void
sort_cb (gpointer day, gpointer digest, gpointer data)
{
  GArray *projects = ((DwDigest *) digest)->projects;

  for (guint i = 0; i < projects->len; i++)
    g_array_sort (g_array_index (projects, DwDigestProject, i).entries, compare_entries);
  g_array_sort (projects, compare_projects);
}

GHashTable *
dw_digests_new (DwIndex *index, const DwFilter *filter, DwDay first, GError **error)
{
  g_auto (Families) families = {
    .members = g_ptr_array_new_with_free_func ((GDestroyNotify) dw_session_unref),
    .owners = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL),
  };
  g_autoptr (DwFilter) recent = dw_filter_copy (filter);
  g_autofree char *since = dw_day_format (first, "%F");
  g_autoptr (DwUsageReport) report = NULL;
  GHashTable *digests;

  g_return_val_if_fail (index != NULL && since != NULL, NULL);

  recent->offset = recent->limit = 0;
  dw_filter_add (recent, DW_FILTER_SINCE, since, FALSE);
  families.listed = dw_index_list (index, recent, error);
  if (families.listed != NULL && add_members (&families, index, error))
    report = dw_usage_report_new_for_sessions (index, (DwSession *const *) families.members->pdata,
                                               families.members->len, error);
  if (report == NULL)
    return NULL;

  digests = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) dw_digest_unref);
  for (guint i = 0; i < families.listed->len; i++)
    {
      DwSession *session = families.listed->pdata[i];

      count (ensure_digest (digests, dw_day_from_time (session->updated_at)), session,
             &DW_USAGE_SUM_INIT);
    }
  for (guint i = 0; i < report->runs->len; i++)
    {
      const DwUsageRun *run = &g_array_index (report->runs, DwUsageRun, i);

      if (run->day >= first)
        count (ensure_digest (digests, run->day), get_owner (&families, run->session), &run->sum);
    }
  g_hash_table_foreach (digests, sort_cb, NULL);
  return digests;
}

DwDigest *
dw_digest_ref (DwDigest *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
digest_clear (gpointer data)
{
  g_array_unref (((DwDigest *) data)->projects);
}

void
dw_digest_unref (DwDigest *self)
{
  g_atomic_rc_box_release_full (self, digest_clear);
}
