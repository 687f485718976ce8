package ops

import (
	"context"
	"fmt"
)

func init() {
	define[SaveImage](Operation{
		Name: "save_image", Title: "Save image", Effect: Changes,
		Description: "Overwrite the image's file with its present code and objects, so changes survive a restart. The application pauses meanwhile.",
	})
}

// SaveImage writes the image to the file that it was started from.
type SaveImage struct{}

func (SaveImage) Run(ctx context.Context, c Call) (Result, error) {
	path, err := c.Client.SaveImage(ctx)
	if err != nil {
		return Result{}, err
	}
	return NewResult(map[string]string{"image": c.Name, "path": path}, fmt.Sprintf("Saved %s to %s on its host.", c.Name, path)), nil
}
