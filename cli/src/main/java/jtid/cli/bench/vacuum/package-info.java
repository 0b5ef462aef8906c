/** Timing real vacuums and index scans, and the statistics over their runs. */
@NullMarked
package jtid.cli.bench.vacuum;

import org.jspecify.annotations.NullMarked;
