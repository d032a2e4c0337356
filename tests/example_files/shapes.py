"""Makes the files that docs/shapes.md opens."""

from pathlib import Path

from PIL import Image, ImageDraw

picture = Image.new("L", (200, 120), "white")
ImageDraw.Draw(picture).polygon([(10, 60), (70, 10), (150, 50), (60, 100)], "black")
ImageDraw.Draw(picture).ellipse((160, 80, 190, 110), "black")
picture.save("leaves.png")

Path("wings.csv").write_text("id,x,y\na,0,0\na,4,1\na,1,2\nb,0,0\nb,3,0\nb,3,2\nb,0,1\n")
