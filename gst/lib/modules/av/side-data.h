/* What a film holds beside its packets: rotation, HDR and 3D data, languages, tags, chapters. */
#pragma once

#include "gst/lib/modules/av/libav.h"

/* Copies all that describes @stream to the new stream @copy, which has the codec's parameters. */
void cltts_av_copy_description (AVStream *copy, const AVStream *stream);
/* Copies the tags and the chapters of the whole film. */
void cltts_av_copy_tags (AVFormatContext *out, const AVFormatContext *in);

/* Before FFmpeg 6.1, the Matroska muxer drops a picture's rotation. These two write it all the
 * same. Call the first before the header is written. If it returns TRUE, turn off the muxer's
 * checksums, and call the second on the finished file. */
gboolean cltts_matroska_prepare_rotation (AVFormatContext *out);
gboolean cltts_matroska_finish_rotation (const gchar *path, GError **error);

/* Muxers silently drop what they cannot store. This reads the finished file at @path again, and
 * adds a line to @warnings for everything that @out was given from @in and the file lacks. */
void cltts_av_report_losses (
    const AVFormatContext *in, const AVFormatContext *out, const gchar *path, GPtrArray *warnings);
