#include "list/dw-listing.h"

#include "base/dw-text.h"
#include "base/dw-time.h"
#include "common/dw-wording.h"

#include <glib/gi18n.h>

/* A row has room for two short lines, and the match must be in them. */
#define SNIPPET_LEAD_CHARS 28
#define MAX_DEPTH 8

void
dw_listing_free (DwListing *self)
{
  g_ptr_array_unref (self->items);
  g_clear_pointer (&self->query, dw_query_unref);
  g_free (self->query_text);
  g_free (self);
}

static DwSessionItem *
add_item (DwListing *self, DwSession *session)
{
  DwSessionItem *item = dw_session_item_new (session);

  g_ptr_array_add (self->items, item);
  return item;
}

static gboolean
add_subagents (DwListing *self, DwService *service, DwSessionItem *parent,
               const char *const *unfolded, GError **error)
{
  const DwSession *session = parent->fields.session;
  DwFilter filter = { .agent = session->agent, .parent_id = session->id };
  g_autoptr (GPtrArray) children = NULL;

  /* The limit on depth also ends a store whose parents form a ring. */
  parent->fields.can_unfold = parent->fields.depth < MAX_DEPTH;
  if (!parent->fields.can_unfold || !g_strv_contains (unfolded, parent->key))
    return TRUE;
  children = dw_service_list (service, &filter, NULL, error);
  if (children == NULL)
    return FALSE;

  parent->fields.is_unfolded = TRUE;
  for (guint i = children->len; i > 0; i--)
    {
      DwSessionItem *child = add_item (self, children->pdata[i - 1]);

      child->fields.depth = parent->fields.depth + 1;
      if (!add_subagents (self, service, child, unfolded, error))
        return FALSE;
    }
  return TRUE;
}

static gboolean
list_by_day (DwListing *self, DwService *service, const DwFilter *filter,
             const char *const *unfolded, GError **error)
{
  g_autoptr (GPtrArray) sessions = dw_service_list (service, filter, NULL, error);
  const char *heading = NULL;
  gint64 now = dw_time_now ();

  if (sessions == NULL)
    return FALSE;

  self->has_more = sessions->len == filter->limit;
  for (guint i = 0; i < sessions->len - self->has_more; i++)
    {
      DwSessionItem *item = add_item (self, sessions->pdata[i]);
      g_autofree char *day = dw_wording_day (item->fields.session->updated_at, now);

      if (g_strcmp0 (day, heading) != 0)
        heading = item->fields.heading = g_steal_pointer (&day);
      if (filter->top_level && !add_subagents (self, service, item, unfolded, error))
        return FALSE;
    }
  return TRUE;
}

static DwHit
copy_hit (const DwHit *hit)
{
  const char *match = hit->snippet + hit->start;
  DwHit copy = *hit;
  const char *from;
  const char *space;

  if (g_utf8_strlen (hit->snippet, hit->start) <= SNIPPET_LEAD_CHARS)
    {
      copy.snippet = g_strdup (hit->snippet);
      return copy;
    }

  from = g_utf8_offset_to_pointer (match, -SNIPPET_LEAD_CHARS);
  space = memchr (from, ' ', match - from);
  if (space != NULL)
    from = space + 1;
  copy.snippet = g_strconcat ("…", from, NULL);
  copy.start = strlen ("…") + (match - from);
  copy.end = copy.start + (hit->end - hit->start);
  return copy;
}

/* The title is in the row already, so a hit in the transcript says more. */
static const DwHit *
choose_hit (const DwSearchResult *result)
{
  for (guint i = 0; i < result->hits->len; i++)
    {
      const DwHit *hit = result->hits->pdata[i];

      if (hit->event != DW_EVENT_NONE)
        return hit;
    }
  return NULL;
}

static DwQuery *
parse_query (const DwCriteria *criteria, GError **error)
{
  g_autoptr (GError) cause = NULL;
  DwQuery *query = criteria->is_regex ? dw_query_new_regex (criteria->text, &cause)
                                      : dw_query_parse (criteria->text);

  if (cause != NULL)
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT, cause->message);
  return query;
}

static gboolean
list_results (DwListing *self, DwService *service, const DwFilter *filter,
              GCancellable *cancellable, GError **error)
{
  g_autoptr (GPtrArray) results =
      dw_service_search (service, self->query, filter, cancellable, error);
  guint count;

  if (results == NULL)
    return FALSE;

  self->has_more = results->len == filter->limit;
  count = results->len - self->has_more;
  for (guint i = 0; i < count; i++)
    {
      const DwSearchResult *result = results->pdata[i];
      const DwHit *hit = choose_hit (result);
      DwSessionItem *item = add_item (self, result->session);

      item->fields.query = dw_query_ref (self->query);
      if (hit != NULL)
        item->fields.hit = copy_hit (hit);
      if (i == 0 && self->has_more)
        item->fields.heading = g_strdup (_ ("Best Matches"));
      else if (i == 0)
        item->fields.heading =
            g_strdup_printf (ngettext ("%u Session", "%u Sessions", count), count);
    }
  return TRUE;
}

DwListing *
dw_listing_load (DwService *service, const DwCriteria *criteria, guint limit,
                 const char *const *unfolded, GCancellable *cancellable, GError **error)
{
  g_autoptr (DwListing) self = g_new0 (DwListing, 1);
  DwFilter filter = {
    .agent = criteria->agent,
    .project = criteria->project,
    .machine = criteria->machine,
    .starred = criteria->starred,
    .since = criteria->since != NULL ? dw_time_parse_bound (criteria->since, FALSE) : 0,
    .limit = limit + 1,
  };

  self->items = g_ptr_array_new_with_free_func (g_object_unref);
  if (dw_text_is_blank (criteria->text))
    {
      /* A starred subagent must show although its parent has no star. */
      filter.top_level = !criteria->starred;
      return list_by_day (self, service, &filter, unfolded, error) ? g_steal_pointer (&self) : NULL;
    }

  self->query = parse_query (criteria, error);
  self->query_text = g_strdup (criteria->text);
  if (self->query == NULL || !list_results (self, service, &filter, cancellable, error))
    return NULL;
  return g_steal_pointer (&self);
}
