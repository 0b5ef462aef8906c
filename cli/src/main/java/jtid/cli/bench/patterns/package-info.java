/** Benchmarks of the stores alone, on dead TIDs that need no table. */
@NullMarked
package jtid.cli.bench.patterns;

import org.jspecify.annotations.NullMarked;
