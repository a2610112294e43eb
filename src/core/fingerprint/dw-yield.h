/* What a reader gets out of sessions, and what it fails to get. */
#pragma once

#include "model/dw-event.h"

G_BEGIN_DECLS

typedef enum
{
  DW_YIELD_PROMPTS,
  DW_YIELD_REPLIES,
  DW_YIELD_REASONING,
  DW_YIELD_CALLS,
  DW_YIELD_RESULTS,
  DW_YIELD_ARGUMENTS,
  DW_YIELD_NOTES,  /* Commands, compactions, notices and images. */
  DW_YIELD_TIMES,  /* Events that have a time. */
  DW_YIELD_FOLDER, /* These two are 1 if the session has one. */
  DW_YIELD_MODEL,
  DW_YIELD_INPUT,
  DW_YIELD_OUTPUT,
  DW_YIELD_CACHE_READ,
  DW_YIELD_CACHE_WRITE,
  DW_N_YIELD_KINDS,
} DwYieldKind;

/* A bit for each DwYieldKind. */
typedef guint DwYieldSet;

#define DW_YIELD_BIT(kind) (1U << (kind))
#define DW_YIELDS_TEXT (DW_YIELD_BIT (DW_YIELD_TIMES) - 1)
#define DW_YIELDS_TOKENS (DW_YIELD_BIT (DW_N_YIELD_KINDS) - DW_YIELD_BIT (DW_YIELD_INPUT))
#define DW_N_TOKEN_KINDS (DW_N_YIELD_KINDS - DW_YIELD_INPUT)

typedef struct
{
  const char *model; /* Interned; empty if the store names none. */
  guint64 n_responses;
  guint64 n_with[DW_N_TOKEN_KINDS]; /* The responses in which each count is above 0. */
  guint64 tokens[DW_N_TOKEN_KINDS];
} DwModelYield;

typedef struct
{
  guint64 counts[DW_N_YIELD_KINDS]; /* Events, or tokens. */
  guint64 n_failures;               /* Notices and errors, which explain a missing reply. */
  GArray *models;                   /* DwModelYield. */
} DwYield;

DwModelYield *dw_yield_get_model (DwYield *self, const char *model);

/* The kinds of which the session has less than a whole one would: none at all, results for no
 * more than half of its calls, or a time for only some of its events. */
DwYieldSet dw_yield_get_shortfall (const DwYield *self);

/* DW_N_YIELD_KINDS for an event that is hidden or unread. */
DwYieldKind dw_yield_kind_for_event (DwEventKind kind);

/* As in a profile or a report: "replies", "cache_read". */
const char *dw_yield_kind_to_string (DwYieldKind kind);

/* What a change to a format costs. It is a loss if @sessions is above 0: a session may lose only
 * its title or its folder. */
typedef struct
{
  guint64 sessions;
  guint64 events; /* Gone, or not as they were written. */
  guint64 tokens;
  guint64 kinds[DW_YIELD_ARGUMENTS]; /* Those of the events that are known to be of these kinds. */
  gboolean is_estimate;              /* The tokens are what earlier builds would have counted. */
} DwLoss;

void dw_loss_add (DwLoss *self, const DwLoss *other);

/* For two measures of one loss: keeps the larger of each figure. */
void dw_loss_unite (DwLoss *self, const DwLoss *other);

/* The member @key of @object has "sessions", "events" and "tokens". KEY_detail has the kinds of the
 * events, and whether the tokens are an estimate. */
void dw_loss_write_json (const DwLoss *self, JsonObject *object, const char *key);
DwLoss dw_loss_read_json (const DwJson *object, const char *key);

/* Profiles
 *
 * data/profiles/KEY.json says what an agent's reader uses. A test derives it from the fixtures: it
 * removes each key that the reader looks up, reads again, and notes which yields fell. A profile
 * may be NULL. */

/* What @key of @bucket yields, or with a NULL @key all of the bucket's keys. */
DwYieldSet dw_profile_get_use (const DwJson *profile, const char *bucket, const char *key);

/* The keys that every object of a bucket has and that the reader cannot do without, as the members
 * of an object. @scope may have a kind, as in "user.content[type=text]". */
const DwJson *dw_profile_get_needs (const DwJson *profile, const char *scope);

/* What a member of that object yields. */
DwYieldSet dw_profile_read_yields (const DwJson *names);

/* Which of replies and results the sessions in files of @layout normally have. */
DwYieldSet dw_profile_get_normal (const DwJson *profile, const char *layout);

G_END_DECLS
