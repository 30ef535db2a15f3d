package office

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"agentbench/internal/score"
	"agentbench/internal/task"
)

func mediaTools() []task.Tool {
	image := short("path", "The name of an image in the media library, such as whiteboard.png.")
	return []task.Tool{
		utility("ocr_image", "Read the text in an image from the simulated media library.", readImage, image),
		utility("compress_image", "Estimate the size of an image from the simulated media library once compressed.", compressImage,
			image, integer("quality", "From 1 to 100; 80 by default.").optional()),
		utility("pdf_extract_text", "Return the text of a PDF from the simulated media library.", readPDF,
			short("path", "The name of a PDF in the media library, such as price_list.pdf.")),
		utility("generate_qr_code", "Work out the size of the QR code for a text. No image is made.", sizeQRCode,
			short("text", "The text to encode.")),
		utility("text_to_speech", "Work out how long a text takes to read aloud. No audio is made.", timeSpeech,
			long("text", "The text to speak.")),
	}
}

type picture struct {
	bytes int
	text  string
}

func findPicture(args task.Args) (picture, error) {
	return lookUp(map[string]picture{
		"logo.png":       {48_000, "Example Shop"},
		"receipt.jpg":    {620_000, "Coffee 3.20\nSandwich 5.40\nTotal 8.60"},
		"whiteboard.png": {2_400_000, "Goals: faster checkout, fewer pages at night"},
	}, "image", path.Base(lowered(args, "path")))
}

func readImage(args task.Args) (any, error) {
	image, err := findPicture(args)
	if err != nil {
		return nil, err
	}
	return object{"text": image.text}, nil
}

func compressImage(args task.Args) (any, error) {
	image, err := findPicture(args)
	if err != nil {
		return nil, err
	}
	quality := cmp.Or(args.Number("quality"), 80)
	if quality < 1 || quality > 100 {
		return nil, errors.New("quality must be from 1 to 100")
	}
	return object{"original_bytes": image.bytes, "compressed_bytes": image.bytes * int(quality) / 100}, nil
}

func readPDF(args task.Args) (any, error) {
	return answerFrom(map[string]object{
		"price_list.pdf":    {"pages": 1, "text": "Basic 9.00 a month\nTeam 29.00 a month"},
		"travel_policy.pdf": {"pages": 2, "text": "Take the train for journeys under four hours.\nKeep every receipt."},
	}, "document", path.Base(lowered(args, "path")))
}

func sizeQRCode(args task.Args) (any, error) {
	// The bytes that versions 1 to 10 hold at the lowest level of error correction.
	capacities := []int{17, 32, 53, 78, 106, 134, 154, 192, 230, 271}
	i, _ := slices.BinarySearch(capacities, len(args.String("text")))
	if i == len(capacities) {
		return nil, fmt.Errorf("text may be at most %d bytes long", capacities[i-1])
	}
	return object{"version": i + 1, "modules_per_side": 21 + 4*i, "error_correction": "L"}, nil
}

func timeSpeech(args task.Args) (any, error) {
	const wordsPerSecond = 2.5
	words := len(strings.Fields(args.String("text")))
	return object{"words": words, "seconds": score.Round(float64(words)/wordsPerSecond, 1)}, nil
}
