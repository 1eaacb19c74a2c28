"""Text and a font in, a picture of the letters out. HarfBuzz shapes and draws them."""
