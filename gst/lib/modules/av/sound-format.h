/* Chooses the codec and the channels of a film's new audio track, to lose as little of the original
 * as the container allows. */
#pragma once

#include "gst/lib/modules/av/libav.h"

/* Returns: the speakers of @layout as a mask of AV_CH_* bits. A layout that only counts its
 * channels gets the usual speakers for that count, or 0 if there are none. */
guint64 cltts_sound_get_speakers (const AVChannelLayout *layout);
/* Returns: the index in @from of the channel that belongs in channel @index of @to, or -1 if that
 * channel is to be silent */
gint cltts_sound_find_source (const AVChannelLayout *from, const AVChannelLayout *to, gint index);

/* Opens an encoder for a track of @film.
 * @original: (nullable): the decoder of the sound that is dubbed
 * @input: (out): the channels in which the sound is to be mixed. They are those of @original unless
 *   the container has no room for them, which adds a line to @warnings. */
AVCodecContext *cltts_sound_open_encoder (const AVFormatContext *film,
    const AVCodecContext *original, AVChannelLayout *input, GPtrArray *warnings, GError **error);

/* Whether @film is a format for sound alone, such as WAV or MP3. */
gboolean cltts_av_is_sound_only (const AVFormatContext *film);
