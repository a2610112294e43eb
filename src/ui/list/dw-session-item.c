#include "list/dw-session-item.h"

static guint changed_signal;

G_DEFINE_FINAL_TYPE (DwSessionItem, dw_session_item, G_TYPE_OBJECT)

static void
dw_session_item_finalize (GObject *object)
{
  DwSessionItem *self = DW_SESSION_ITEM (object);

  g_free (self->key);
  g_free (self->fields.heading);
  g_clear_pointer (&self->fields.query, dw_query_unref);
  g_free (self->fields.hit.snippet);
  dw_session_unref (self->fields.session);
  G_OBJECT_CLASS (dw_session_item_parent_class)->finalize (object);
}

static void
dw_session_item_class_init (DwSessionItemClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = dw_session_item_finalize;
  changed_signal = g_signal_new ("changed", DW_TYPE_SESSION_ITEM, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                 NULL, G_TYPE_NONE, 0);
}

static void
dw_session_item_init (DwSessionItem *self)
{
  self->fields.hit.event = DW_EVENT_NONE;
}

DwSessionItem *
dw_session_item_new (DwSession *session)
{
  DwSessionItem *self = g_object_new (DW_TYPE_SESSION_ITEM, NULL);

  self->key = dw_session_dup_name (session);
  self->fields.session = dw_session_ref (session);
  return self;
}

void
dw_session_item_update (DwSessionItem *self, DwSessionItem *newer)
{
  DwSessionFields older = self->fields;

  self->fields = newer->fields;
  newer->fields = older;
  g_signal_emit (self, changed_signal, 0);
}
