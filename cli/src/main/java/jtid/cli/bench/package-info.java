/** The {@code bench} and {@code demo} commands, their arguments, and the order of their work. */
@NullMarked
package jtid.cli.bench;

import org.jspecify.annotations.NullMarked;
