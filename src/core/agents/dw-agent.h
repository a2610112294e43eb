/* An agent is a descriptor (data/agents/KEY.json), a reader and a baseline. */
#pragma once

#include "config/dw-home.h"
#include "json/dw-json.h"

G_BEGIN_DECLS

typedef struct DwPass DwPass;

typedef struct
{
  /* Increase it whenever the reader's output changes: the index then rereads this agent's
   * sessions. For a change that affects every reader, see DW_PASS_VERSION. */
  guint version;

  /* Reads one unit. Damage is reported through the pass, and reading goes on past it. */
  void (*read) (DwPass *pass);

  /* For a container that no SQL query can list: calls dw_pass_add_member() for each session. */
  void (*list) (DwPass *pass);
} DwReader;

typedef enum
{
  DW_ROLE_SESSION,   /* Holds a session, or a part of one. */
  DW_ROLE_SIDECAR,   /* Joins the session that has the same key; alone it is nothing. */
  DW_ROLE_CONTAINER, /* Holds many sessions. */
  DW_ROLE_LABELS,    /* Names sessions that are stored elsewhere. */
  DW_ROLE_SEALED,    /* History that the vendor encrypts: counted, never opened. */
  DW_ROLE_IGNORED,   /* Known, and of no use to a reader. */
} DwRole;

typedef enum
{
  DW_FORMAT_LINES,
  DW_FORMAT_DOCUMENT,
  DW_FORMAT_SQLITE,
  DW_FORMAT_BYTES, /* The reader decodes it. */
} DwFormat;

/* One kind of file in a store. The first layout whose glob matches has the file. */
typedef struct
{
  const char *name; /* Interned. Several globs may share one. */
  const char *glob; /* Files whose parts in braces are equal make one unit. */
  DwRole role;
  DwFormat format;
  int priority; /* Of two units with one session id, the higher is listed. */
  const DwJson *json;
} DwLayout;

/* Immutable, and owned by its registry. */
typedef struct
{
  const char *key; /* Interned. */
  const char *name;
  gboolean enabled;
  DwJson *descriptor; /* With the user's settings for this agent merged over it. */
  const DwReader *reader;
  DwLayout *layouts;
  guint n_layouts;
} DwAgent;

DwAgent *dw_agent_new (const char *key, DwJson *descriptor, const DwReader *reader);
void dw_agent_free (DwAgent *self);

/* Absolute paths, each once. With @existing_only, only folders that exist; otherwise every place
 * where Driftwood would look. */
GStrv dw_agent_dup_roots (const DwAgent *self, const DwHome *home, gboolean existing_only);

/* Those of the descriptor's "own_folders" that exist: where a store that moved may lie. */
GStrv dw_agent_dup_own_folders (const DwAgent *self, const DwHome *home);

/* For an agent that writes into its projects: the folders that "likely_projects" names. */
GStrv dw_agent_dup_likely_projects (const DwAgent *self, const DwHome *home);

gboolean dw_agent_has_role (const DwAgent *self, DwRole role);

/* The layout for a path below a root, or NULL. @key may be NULL. */
const DwLayout *dw_agent_match_layout (const DwAgent *self, const char *path, char **key);

G_END_DECLS
