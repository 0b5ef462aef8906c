/** The {@code export} command, and the files in which it saves a real index's workload. */
@NullMarked
package jtid.cli.export;

import org.jspecify.annotations.NullMarked;
