/** The results on tables, as sections and records of a report. */
@NullMarked
package jtid.cli.bench.render;

import org.jspecify.annotations.NullMarked;
