/* The keys and logins given to one run, so that none of them outlives it. */
#pragma once

#include "agents/dw-descriptor.h"
#include "prebump/dw-sandbox.h"

G_BEGIN_DECLS

typedef struct DwSecrets DwSecrets;

DwSecrets *dw_secrets_new (void);
void dw_secrets_free (DwSecrets *self);

/* The value of a variable. Of an address, only the user name and password are secret. */
void dw_secrets_add_value (DwSecrets *self, const char *value);

/* Copies the "credential_files" and "support_files" of @settings, a descriptor's "prebump", to the
 * same places in @sandbox. Fails for one that is too large, or a credential that others may read.
 * Adds a message to @warnings for an old credential. */
gboolean dw_secrets_lend_files (DwSecrets *self, const DwPrebumpSpec *settings,
                                const DwSandbox *sandbox, GPtrArray *warnings, GError **error);

/* Deletes the copies, after learning any token that the agent renewed in them. */
void dw_secrets_take_back (DwSecrets *self);

/* Both overwrite each secret with as many asterisks, which keeps JSON and databases whole. The
 * second takes a file or a folder, and deletes a file that it cannot clean. */
void dw_secrets_mask (const DwSecrets *self, char *text);
void dw_secrets_mask_files (const DwSecrets *self, const char *path);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwSecrets, dw_secrets_free)

G_END_DECLS
