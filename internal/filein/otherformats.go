package filein

import (
	"clibridge/internal/lazy"
	"clibridge/internal/syntax"
)

// otherFormats are known by how they begin. They cannot be loaded, but a parser's complaint would not say why.
var otherFormats = []struct {
	start lazy.Regexp
	what  string
}{
	{lazy.Compile(`(?s)\APK\x03\x04.{26}(?:package|version|snapshot)`), "a Monticello package (.mcz); unzip it, and load its snapshot/source.st"},
	{lazy.Compile(`\APK\x03\x04`), "a zip archive, such as Monticello's .mcz or Squeak's .sar; unzip it, and load its sources"},
	{lazy.Compile(`\A\x1f`), "a file compressed with gzip; unpack it"},
	{lazy.Compile(`\A\s*\| ?package ?\|\s*package := Package name:`), "a Dolphin Smalltalk package"},
	{lazy.Compile(`(?m)\A\s*"Filed out from Dolphin|^!\w+ (?:class )?methodsFor!`), "a Dolphin Smalltalk class"},
	{lazy.Compile(`(?m)^!\w+ (?:class )?methods ?!`), "a file-out of Smalltalk/V or Visual Smalltalk"},
	{lazy.Compile(`(?m)^(?:doit|run|printit|(?:class)?method: *\w+|set compile_env:.*) *\n(?s:.*)^% *$`), "a GemStone Topaz script"},
	{lazy.Compile(`(?m)\A\s*(?:Sub)?Application\s+create: #|^!\w+ (?:class )?(?:public|private)Methods ?!`), "a VA Smalltalk (ENVY) application"},
	{lazy.Compile(`\A\s*Smalltalk interchangeVersion:`), "in the Smalltalk Interchange Format (SIF)"},
	{lazy.Compile(`\A\s*Smalltalk (?:current )?createPackage:`), "an Amber package"},
	{lazy.Compile(`\A\s*Newspeak\d`), "Newspeak"},
	{lazy.Compile(`(?m)^\(?\w+ << #\w+\s+(?:layout|traits|slots|sharedVariables|sharedPools|tag|package):`), "a Pharo file-out with fluid class definitions; save it as Tonel"},
}

// otherExtensions are those of binary files.
var otherExtensions = map[string]string{
	".pcl": "a binary VisualWorks parcel; load its source, the .pst file", ".im": "a VisualWorks or GNU Smalltalk image", ".image": "a Squeak or Pharo image",
	".fuel": "a Fuel archive", ".bos": "a VisualWorks BOSS file", ".dat": "an ENVY library, or other data",
}

func refuseOtherFormat(extension, start string) error {
	what := otherExtensions[extension]
	for _, format := range otherFormats {
		if what == "" && format.start().MatchString(start) {
			what = format.what
		}
	}
	if what == "" {
		return nil
	}
	return &syntax.Error{Line: 1, Message: "this format cannot be loaded: it is " + what}
}
