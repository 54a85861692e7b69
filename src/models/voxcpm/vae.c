#include "src/models/voxcpm/vae.h"

static ClttsTensor *
units (ClttsPlan *plan, const ClttsVoxBlock *w, ClttsTensor *x)
{
  for (const ClttsVoxUnit *unit = w->units; unit < w->units + CLTTS_VOX_UNITS; unit++) {
    ClttsTensor *h = cltts_conv (plan, cltts_snake (plan, x, unit->snakes[0]), unit->conv,
        CLTTS_WITH (.snake = unit->snakes[1]));

    x = cltts_conv (plan, h, unit->mix, CLTTS_WITH (.residual = x));
  }
  return x;
}

static ClttsTensor *
resample (ClttsPlan *plan, const ClttsVoxBlock *w, ClttsTensor *x)
{
  return cltts_conv (plan, cltts_snake (plan, x, w->snake), w->resample, NULL);
}

ClttsTensor *
cltts_vox_encode (ClttsPlan *plan, const ClttsVoxVae *self, ClttsTensor *samples)
{
  ClttsTensor *x = cltts_conv (plan, cltts_plan_reshape (plan, samples, 1), self->encoder_in, NULL);

  for (guint i = 0; i < self->config->encoder.n_rates; i++)
    x = resample (plan, &self->down[i], units (plan, &self->down[i], x));
  return cltts_conv (plan, x, self->mean, NULL);
}

ClttsTensor *
cltts_vox_decode (ClttsPlan *plan, const ClttsVoxVae *self, ClttsTensor *latents)
{
  ClttsTensor *x = cltts_conv (plan, latents, self->decoder_in, NULL);

  if (self->widen)
    x = cltts_conv (plan, x, self->widen, NULL);
  x = cltts_upsample (plan, cltts_snake (plan, x, self->up[0].snake), self->first_up);
  x = units (plan, &self->up[0], x);
  for (guint i = 1; i < self->config->decoder.n_rates; i++)
    x = units (plan, &self->up[i], resample (plan, &self->up[i], x));
  return cltts_conv (plan, cltts_snake (plan, x, self->last_snake), self->decoder_out, NULL);
}
