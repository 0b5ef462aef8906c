/* Recognizes a file inside a jar without Java, which takes a new JVM several milliseconds. */
#ifndef JTID_JAR_ENTRY_H
#define JTID_JAR_ENTRY_H

/* True if the jar's directory lists the entry with the checksum of this text. False if in doubt. */
extern bool jtid_jar_entry_is(const char *jar, const char *entry, const char *text);

#endif
