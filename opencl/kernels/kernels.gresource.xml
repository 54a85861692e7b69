<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/cltts/kernels">
    <file>abi.h</file>
    <file>carry.cl</file>
    <file>common.h</file>
    <file>conv-cpu.cl</file>
    <file>conv-gpu.cl</file>
    <file>depthwise.cl</file>
    <file>epilogue.h</file>
    <file>gather.cl</file>
    <file>layer-norm.cl</file>
    <file>noise.h</file>
    <file>relative-attention.cl</file>
    <file>sample.cl</file>
    <file>spline.cl</file>
    <file>waveform.cl</file>
  </gresource>
</gresources>
