#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* A home folder whose stores are read: the user's own, another machine's, or a sandbox. */
typedef struct
{
  char *path;
  char *machine;     /* NULL for this computer. */
  GStrv environment; /* The variables that may move a store; empty for another machine. */
  gboolean is_own;   /* Only the user's own home has the "extra_roots" of the config. */
} DwHome;

DwHome *dw_home_new (const char *path, const char *machine, const char *const *environment);

/* The user's own, with the environment that the agents have. */
DwHome *dw_home_new_local (void);
void dw_home_free (DwHome *self);

/* Expands a leading "~", "$NAME" and "${NAME}". NULL if a variable is unset or empty. */
char *dw_home_expand (const DwHome *self, const char *pattern);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwHome, dw_home_free)

G_END_DECLS
