/* What every process of a vacuum does once per page, whatever the phase. */
#ifndef JTID_PACING_H
#define JTID_PACING_H

/* Wakes the WAL writer when due, and refreshes the shared cost delay. Safe under a buffer lock. */
extern void jtid_pace(void);

/* The same, followed by vacuum_delay_point. Hold no buffer lock. */
extern void jtid_pace_and_delay(void);

#endif
