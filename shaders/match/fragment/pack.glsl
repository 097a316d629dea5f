// Turns descriptors on their side: texel (x, y) becomes word y of rows 4x to 4x + 3, so that one
// fetch feeds four sums. A fragment owns one such quad. The last row fills the places beyond it.
uniform usampler2D rows;  // A texel is four words of one row.
uniform int first_column;
uniform int row_count;

layout(location = 0) out uvec4 quad;

void main() {
  ivec2 place = ivec2(gl_FragCoord.xy);
  int column = first_column + place.y / 4;
  for (int i = 0; i < 4; ++i) {
    quad[i] = texelFetch(rows, ivec2(column, min(4 * place.x + i, row_count - 1)), 0)[place.y % 4];
  }
}
