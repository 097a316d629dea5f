// The constants of copy_field.glsl. gpgpu/stream/marshaller.cpp includes this too.
struct FieldArguments {
  int elements;
  int element_words;
  int first_word;  // Of the field, within an element.
  int words;
  int step;  // 0 where the array's one value serves every element, and otherwise 1.
  int into_stream;
};
