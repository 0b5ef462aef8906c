/* Places where a test build can be made to fail or wait. A release build has none. */
#ifndef JTID_FAULT_H
#define JTID_FAULT_H

#ifdef JTID_FAULTS
extern void jtid_fault_init(void);
extern void jtid_fault_point(const char *name);
#define JTID_FAULT_POINT(name) jtid_fault_point(name)
#else
#define JTID_FAULT_POINT(name) ((void) 0)
#endif

#endif
