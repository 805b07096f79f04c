// A front end has left calls where `pixel.blend` would do. The pass in `custom_pass.rs` replaces them.
func.func private @blend(vector<8xi8>, vector<8xi8>) -> vector<8xi8>

func.func @fade(%from: vector<8xi8>, %to: vector<8xi8>) -> vector<8xi8> {
  %still = call @blend(%from, %from) {weight = 10} : (vector<8xi8>, vector<8xi8>) -> vector<8xi8>
  %faded = call @blend(%still, %to) {weight = 77} : (vector<8xi8>, vector<8xi8>) -> vector<8xi8>
  return %faded : vector<8xi8>
}
