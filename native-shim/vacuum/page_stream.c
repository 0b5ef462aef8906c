#include "postgres.h"

#include "common/prefetch.h"
#include "vacuum/page_stream.h"

static BlockNumber
next_block(ReadStream *reads, void *state, void *unused)
{
    PageStream *stream = state;

    return stream->requested < stream->job->count ? stream->job->blocks[stream->requested++].block
                                                  : InvalidBlockNumber;
}

void
page_stream_begin(PageStream *stream, Relation table, BufferAccessStrategy ring, const Job *job,
                  int prefetch_bytes)
{
    *stream = (PageStream){.table = table, .job = job, .prefetch_bytes = prefetch_bytes};
    /* A read stream may pin every local buffer, and leave none for the maps. */
    if (RelationUsesLocalBuffers(table))
        return;
    stream->reads = read_stream_begin_relation(READ_STREAM_MAINTENANCE, ring, table, MAIN_FORKNUM,
                                               next_block, stream, 0);
    stream->ahead = read_stream_next_buffer(stream->reads, NULL);
}

Buffer
page_stream_next(PageStream *stream)
{
    Buffer current = stream->ahead;

    if (stream->reads == NULL)
        return ReadBuffer(stream->table, next_block(NULL, stream, NULL));
    stream->ahead = read_stream_next_buffer(stream->reads, NULL);
    if (BufferIsValid(stream->ahead))
        for (int at = 0; at < stream->prefetch_bytes; at += JTID_CACHE_LINE)
            jtid_prefetch(BufferGetPage(stream->ahead) + at);
    return current;
}

void
page_stream_end(PageStream *stream)
{
    if (stream->reads != NULL)
        read_stream_end(stream->reads);
}
