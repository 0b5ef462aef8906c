/** The tables that are benchmarked: their definitions, and how they are built and copied. */
@NullMarked
package jtid.cli.bench.tables;

import org.jspecify.annotations.NullMarked;
