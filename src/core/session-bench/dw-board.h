/* Report cards that are ranked against each other. */
#pragma once

#include "index/dw-index.h"
#include "session-bench/dw-card.h"
#include "json/dw-json-builder.h"

G_BEGIN_DECLS

/* A local card with fewer scored gates has no rank. */
#define DW_MIN_SCORED_GATES 12

typedef enum
{
  DW_BOARD_PUBLISHED,
  DW_BOARD_CUSTOM, /* From the user's own file of inputs. */
  DW_BOARD_LOCAL,
} DwBoardKind;

/* Reference counted, and immutable once it is ranked. */
typedef struct
{
  DwBoardKind kind;
  char *version; /* Of Session-Bench. */
  char *date;
  char *source; /* These two may be NULL. */
  char *credit;
  DwThresholds thresholds;
  GPtrArray *cards; /* DwCard. */
} DwBoard;

#define DW_TYPE_BOARD (dw_board_get_type ())
GType dw_board_get_type (void);

DwBoard *dw_board_new (DwBoardKind kind);
DwBoard *dw_board_ref (DwBoard *self);
void dw_board_unref (DwBoard *self);

/* Settles, scores and ranks the cards, and puts them in order with the unranked last. */
void dw_board_rank (DwBoard *self);

/* NULL if there is none. */
const DwCard *dw_board_find (const DwBoard *self, const char *id);

/* Translated, such as "Published (v0.3, 2026-08-04)". */
char *dw_board_dup_title (const DwBoard *self);

/* The names of those who meet @need, in order and with commas between. */
char *dw_board_dup_picks (const DwBoard *self, const DwNeed *need);

/* What `driftwood bench --json` prints. @ids limits it to those agents, unless it is NULL. */
JsonObject *dw_board_to_json (const DwBoard *self, const char *const *ids);

/* The board that follows from Session-Bench's inputs; see data/bench/published.json. */
DwBoard *dw_published_board_new (void);

/* From a file of the same form. An error names the file, the agent and the gate. */
DwBoard *dw_published_board_load (const char *path, GError **error);

/* Called on the working thread before an agent's store is read. */
typedef void (*DwBenchProgressFunc) (const DwAgent *agent, gpointer data);

/* Grades the stores on this computer, and blocks. It starts no agent and fetches nothing. There is
 * a card for each agent that has a session, or that the size probe has run. @func may be NULL. */
DwBoard *dw_local_board_new (DwIndex *index, DwBenchProgressFunc func, gpointer data,
                             GCancellable *cancellable, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwBoard, dw_board_unref)

G_END_DECLS
