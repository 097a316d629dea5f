// Copies a rectangle, transposed or not. A fragment owns one entry.
uniform usampler2D from;
uniform ivec2 from_corner;
uniform ivec2 to_corner;
uniform bool transposed;

out uint entry;

void main() {
  ivec2 position = ivec2(gl_FragCoord.xy) - to_corner;
  entry = texelFetch(from, from_corner + (transposed ? position.yx : position), 0).r;
}
