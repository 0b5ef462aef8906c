/** What all benchmarks share: the plan, the order of turns, and the recording of results. */
@NullMarked
package jtid.cli.bench.run;

import org.jspecify.annotations.NullMarked;
