/* The JTID option of the VACUUM statement. */
#ifndef JTID_STATEMENT_H
#define JTID_STATEMENT_H

extern void jtid_install_utility_hook(void);

/* The store that the running VACUUM asks for, or "auto", or NULL for none. */
extern const char *jtid_statement_store(bool *is_from_option);

#endif
