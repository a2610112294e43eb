#pragma once

#include "model/dw-usage.h"

G_BEGIN_DECLS

#define DW_TITLE_MAX_CHARS 200

/* Reference counted. Strings are NULL, and times DW_TIME_UNKNOWN, where the store doesn't say. */
typedef struct
{
  /* Set by the reader. */
  char *id;
  char *title; /* The agent's own; once read, else the first prompt; once listed, the user's. */
  char *cwd;
  char *branch;
  char *model;
  char *writer_version;
  char *parent_id;   /* For subagents only. */
  char *forked_from; /* For forks only. */
  char *resume_key;  /* Where the agent resumes by something other than the id. */
  gint64 started_at; /* Where the reader leaves these two, the events' times fill them. */
  gint64 updated_at;

  /* Set by the pass. */
  const char *agent; /* Interned. */
  char *machine;
  char *path; /* Absolute, of the main source. */
  gboolean has_tokens;
  DwTokens tokens;
  double cost; /* Negative if unknown. */
  guint prompts;
  guint n_events;
  guint n_errors;
  guint n_images;
  gboolean has_failed; /* It ends with an error, or with a failed call that nothing follows. */
  guint n_unreadable;  /* Records and sources that could not be read. */
  guint n_unread;      /* Unread events that look like conversation. */
  GStrv tools;         /* Sorted names of the tools that it called. */
  GStrv edited_files;  /* Sorted. */

  /* Set by the index. */
  gint64 reading_id;  /* Changes whenever the session is read again from its start. */
  char *project;      /* The repository that cwd is in, or a worktree of; else cwd. */
  char *orchestrator; /* The key of the program that ran the agent. */
  guint n_subagents;

  /* From the user's library. */
  gboolean starred;
  GStrv tags;
  gboolean kept;
  gboolean is_only_mirrored; /* Its copy was made unasked, and goes if a person deletes it. */
  gboolean missing;          /* The agent's own file is gone. */
} DwSession;

#define DW_TYPE_SESSION (dw_session_get_type ())
GType dw_session_get_type (void);

DwSession *dw_session_new (const char *agent);
DwSession *dw_session_ref (DwSession *self);
void dw_session_unref (DwSession *self);

/* Adds a response to the totals, or with a @sign of -1 takes it away. */
void dw_session_count_usage (DwSession *self, const DwUsage *usage, int sign);

/* "agent:id" */
char *dw_session_dup_name (const DwSession *self);

/* The path of @file, which the agent may have given relative to the session's folder. */
char *dw_session_dup_file_path (const DwSession *self, const char *file);

/* How many different files it edited. */
guint dw_session_count_files (const DwSession *self);

/* From its first event to its last, in milliseconds. 0 if that is unknown. */
gint64 dw_session_get_duration (const DwSession *self);

JsonObject *dw_session_to_json (const DwSession *self);

/* A record or file that could not be read. */
typedef struct
{
  char *path; /* Absolute. */
  guint line; /* 0 for a whole source. */
  char *message;
} DwProblem;

/* @message may start with "@path: ", as those of a GError do. */
DwProblem *dw_problem_new (const char *path, guint line, const char *message);
void dw_problem_free (DwProblem *self);

/* "PATH:LINE: cause" */
char *dw_problem_dup_text (const DwProblem *self);
JsonObject *dw_problem_to_json (const DwProblem *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwProblem, dw_problem_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwSession, dw_session_unref)

G_END_DECLS
