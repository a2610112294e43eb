/* Shapes that many agents take over from the chat interfaces of their model providers. */
#pragma once

#include "pass/dw-reader.h"

G_BEGIN_DECLS

/* @content is a string, or an array of parts whose texts are joined by newlines. Never NULL. */
char *dw_chat_dup_text (const DwJson *content);

/* Adds @part if it is an image, in any of the usual spellings. */
gboolean dw_chat_add_image (DwPass *pass, const DwJson *part);
void dw_chat_add_images (DwPass *pass, const DwJson *content);

/* The text of @content as one event, then its images. */
DwEventId dw_chat_add_content (DwPass *pass, DwEventKind kind, const DwJson *content);

/* @call has an "id", and a "name" and "arguments" either of its own or under "function". */
DwEventId dw_chat_add_call (DwPass *pass, const DwJson *call);
void dw_chat_add_calls (DwPass *pass, const DwJson *calls);

/* The latest call with this id. If its record was damaged, a new one takes the result. */
DwEventId dw_chat_ensure_call (DwPass *pass, const char *call_id, const char *name);

/* Answers the latest call with this id with the text of @content, and adds its images. */
DwEventId dw_chat_set_result (DwPass *pass, const char *call_id, const DwJson *content,
                              gboolean is_error);

/* A notice that something failed. */
void dw_chat_add_error (DwPass *pass, const char *text);

/* Counts a response unless it has neither tokens nor a cost, as when it failed at once. */
void dw_chat_add_usage (DwPass *pass, const DwTokens *tokens, const DwJson *cost);

/* Turns an input count that includes the cache counts into one that does not. One that is too
 * small to include them stays. */
void dw_chat_subtract_cache (DwTokens *tokens);

/* What stands between the first @open and the last @close after it, or NULL. */
char *dw_chat_dup_between (const char *text, const char *open, const char *close);

/* Whether @text, past any white space, starts with one of the NULL-terminated @prefixes. */
gboolean dw_chat_starts_with (const char *text, const char *const *prefixes);

/* The first member of @object, of those named up to a NULL, that is there and not null. */
const DwJson *dw_chat_pick (const DwJson *object, ...) G_GNUC_NULL_TERMINATED;
const char *dw_chat_pick_string (const DwJson *object, ...) G_GNUC_NULL_TERMINATED;

/* The same as a count of tokens, bounded so that sums cannot overflow. */
gint64 dw_chat_get_count (const DwJson *object, ...) G_GNUC_NULL_TERMINATED;

/* An object as "key: value" lines. Unlike JSON text, these have no escapes to hide words. */
char *dw_chat_dup_fields (const DwJson *object);

/* @text parsed, if it is a JSON object or array. */
DwJson *dw_chat_parse_embedded (const char *text);

G_END_DECLS
