/* Splits text in the user's role into what the person typed and what a program put there.
 *
 * A form is only evidence, so nothing that is judged here is cut short, and an element whose name
 * tells nothing becomes a notice, which is shown and searched. */
#include "pass/dw-pass-private.h"
#include "pass/dw-wrapper.h"

#include <string.h>

/* A part of a text, with no white space at either end. */
typedef struct
{
  const char *start;
  const char *end;
} Span;

static Span
trim (const char *start, const char *end)
{
  while (start < end && g_ascii_isspace (*start))
    start++;
  while (end > start && g_ascii_isspace (end[-1]))
    end--;
  return (Span){ start, end };
}

static DwEventId
add_span (DwPass *self, DwEventKind kind, Span span)
{
  g_autofree char *text = g_strndup (span.start, (gsize) (span.end - span.start));

  return dw_pass_add_verbatim (self, kind, text);
}

static DwEventId
add_plain (DwPass *self, DwEventKind kind, const DwElement *element)
{
  g_autofree char *text = g_strndup (element->start, (gsize) (element->end - element->start));
  g_autofree char *plain = dw_wrapper_dup_plain (text);

  return dw_pass_add_verbatim (self, kind, plain);
}

/* Returns the prompt, if the element holds one. */
static DwEventId
add_element (DwPass *self, const DwElement *element)
{
  DwWrapperKind kind = dw_element_classify (element);

  if (kind == DW_WRAPPER_ENVELOPE)
    return add_span (self, DW_EVENT_USER, trim (element->content, element->content_end));

  if (kind == DW_WRAPPER_NONE || (kind != DW_WRAPPER_NOTICE && dw_element_names_setting (element)))
    add_span (self, DW_EVENT_CONTEXT, (Span){ element->start, element->end });
  else if (self->reading->session->parent_id != NULL && self->prompt_titles->len == 0)
    return add_plain (self, DW_EVENT_USER, element); /* A subagent's task. */
  else
    add_plain (self, DW_EVENT_NOTICE, element);
  return DW_EVENT_NONE;
}

/* Adds the elements that @span consists of. Returns the last prompt among them. */
static DwEventId
add_elements (DwPass *self, Span span)
{
  DwEventId prompt = DW_EVENT_NONE;
  DwElement element;

  for (; dw_element_parse (&element, span.start, span.end); span = trim (element.end, span.end))
    {
      DwEventId event = add_element (self, &element);

      prompt = event != DW_EVENT_NONE ? event : prompt;
    }
  return prompt;
}

static gboolean
is_all_wrappers (Span span)
{
  DwElement element;

  while (dw_element_parse (&element, span.start, span.end) &&
         dw_element_classify (&element) != DW_WRAPPER_NONE)
    span = trim (element.end, span.end);
  return span.start == span.end;
}

/* Whether @span consists of elements, of which one is an envelope. */
static gboolean
has_envelope (Span span)
{
  gboolean is_found = FALSE;
  DwElement element;

  for (; dw_element_parse (&element, span.start, span.end); span = trim (element.end, span.end))
    is_found |= dw_element_classify (&element) == DW_WRAPPER_ENVELOPE;
  return is_found && span.start == span.end;
}

/* Whether the element is a program's even when it stands beside typed text. */
static gboolean
is_injected (const DwElement *element)
{
  DwWrapperKind kind = dw_element_classify (element);

  return kind == DW_WRAPPER_CONTEXT || kind == DW_WRAPPER_NOTICE;
}

/* Adds the notes and elements that a program put before the prompt, and returns the rest. */
static Span
add_leading (DwPass *self, Span span)
{
  while (span.start < span.end)
    {
      const char *end = dw_wrapper_skip_system_note (span.start);
      DwElement element;

      if (end != NULL)
        add_span (self, DW_EVENT_CONTEXT, trim (span.start, end));
      /* After a space, a sentence goes on about the element. */
      else if (dw_element_parse (&element, span.start, span.end) && is_injected (&element) &&
               element.end < span.end && *element.end != ' ')
        {
          add_element (self, &element);
          end = element.end;
        }
      else
        break;
      span = trim (MIN (end, span.end), span.end);
    }
  return span;
}

DwEventId
dw_pass_add_input (DwPass *self, const char *text)
{
  Span whole, rest, typed;
  DwElement element;
  DwEventId prompt;

  if (text == NULL)
    return DW_EVENT_NONE;

  whole = trim (text, text + strlen (text));
  typed = rest = add_leading (self, whole);
  if (is_all_wrappers (rest) || has_envelope (rest))
    return add_elements (self, rest);
  if (dw_wrapper_is_aside (rest.start, rest.end))
    {
      add_span (self, DW_EVENT_NOTICE, trim (rest.start + 1, rest.end - 1));
      return DW_EVENT_NONE;
    }

  /* After a colon comes what the person is quoting. */
  while (dw_element_parse_last (&element, typed.start, typed.end) && is_injected (&element) &&
         trim (typed.start, element.start).end[-1] != ':')
    typed = trim (typed.start, element.start);
  if (typed.start == whole.start && typed.end == whole.end)
    return dw_pass_add_typed (self, text);

  prompt = add_span (self, DW_EVENT_USER, typed);
  add_elements (self, trim (typed.end, rest.end));
  return prompt;
}
