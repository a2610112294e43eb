/* Finds the todo list as a session left it. */
#include "overview/dw-overview-private.h"

#define FIELDS (1U << DW_FIELD_NAME | 1U << DW_FIELD_INPUT | 1U << DW_FIELD_OUTPUT)

void
dw_overview_find_todos (DwOverview *self, const DwCalls *calls, DwTranscript *transcript)
{
  g_autoptr (GPtrArray) latest = g_ptr_array_new_with_free_func ((GDestroyNotify) dw_event_free);
  g_autoptr (GPtrArray) whole = NULL;

  /* Nothing before the last call that wrote out a whole list matters. */
  for (DwEventId id = calls->outline->len; whole == NULL && id-- > 0;)
    if (calls->facts[id].tool == DW_TOOL_TODO && dw_calls_is_shown (calls, id))
      {
        DwEvent *call = dw_overview_load_event (transcript, id, FIELDS);

        g_ptr_array_add (latest, call);
        if ((call->flags & DW_EVENT_ERROR) == 0)
          whole = dw_tool_parse_todos (call);
      }

  self->todos = dw_todos_new ();
  self->todos_event = DW_EVENT_NONE;
  for (guint i = latest->len; i-- > 0;)
    if (dw_todos_apply (self->todos, latest->pdata[i]))
      self->todos_event = ((const DwEvent *) latest->pdata[i])->id;
}
