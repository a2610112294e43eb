/* The forms in which programs wrap the text that they put in the user's role. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* <name attributes>content</name>, as pointers into a text. */
typedef struct
{
  const char *start;
  const char *name;
  gsize name_length;
  const char *content;
  const char *content_end;
  const char *end;
} DwElement;

/* What an element's form says of its author. */
typedef enum
{
  DW_WRAPPER_NONE,     /* HTML, XML data, or a tag such as people write. */
  DW_WRAPPER_POSSIBLE, /* A program's if the message has nothing else, but else may be typed. */
  DW_WRAPPER_CONTEXT,  /* A program's, for the model alone. */
  DW_WRAPPER_NOTICE,   /* A program's, with news that the conversation may answer. */
  DW_WRAPPER_ENVELOPE, /* A program's, around what the person typed. */
} DwWrapperKind;

/* Whether a whole element opens at @text and closes before @limit. */
gboolean dw_element_parse (DwElement *self, const char *text, const char *limit);

/* Whether the text from @text to @limit ends in an element that opens at the start of a line. */
gboolean dw_element_parse_last (DwElement *self, const char *text, const char *limit);

DwWrapperKind dw_element_classify (const DwElement *self);

/* Whether the name is that of a setting, such as "project_context", and not of an event. */
gboolean dw_element_names_setting (const DwElement *self);

/* Whether @text opens with a system note or a tag of several words. It need not be closed. */
gboolean dw_wrapper_opens (const char *text);

/* If @text opens with a remark such as "[System: …]", returns its end, else NULL. */
const char *dw_wrapper_skip_system_note (const char *text);

/* Whether all the text up to @limit is one sentence in square brackets. */
gboolean dw_wrapper_is_aside (const char *text, const char *limit);

/* @text with XML's five named entities decoded. @length may be -1. */
char *dw_wrapper_dup_unescaped (const char *text, gssize length);

/* What @text says without its wrappers: the content of each element that opens a line, unescaped.
 */
char *dw_wrapper_dup_plain (const char *text);

G_END_DECLS
