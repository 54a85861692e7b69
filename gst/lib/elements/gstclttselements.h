/* The elements whose types no other file needs. */
#pragma once

#include <gst/gst.h>

GST_ELEMENT_REGISTER_DECLARE (clttslevel);
GST_ELEMENT_REGISTER_DECLARE (clttssink);
GST_ELEMENT_REGISTER_DECLARE (clttssrc);
GST_ELEMENT_REGISTER_DECLARE (clttssubparse);
GST_ELEMENT_REGISTER_DECLARE (clttsdec);
GST_ELEMENT_REGISTER_DECLARE (clttsfilesrc);
