core_sources += files(
  'checkpoint.c',
  'file.c',
  'json-writer.c',
  'json.c',
  'onnx.c',
  'pickle.c',
  'reader.c',
  'safetensors.c',
  'stored-tensor.c',
  'tokenizer.c',
  'torch.c',
  'zip.c',
)
