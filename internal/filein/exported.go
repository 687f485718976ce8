package filein

import (
	"strings"

	"clibridge/internal/chunks"
	"clibridge/internal/code"
	"clibridge/internal/syntax"
	"clibridge/smalltalk"
)

// withExportsAsCode turns the expressions that a journal's export is made of into the declarations that they stand for.
func withExportsAsCode(declarations []syntax.Declaration, dialect smalltalk.Dialect) (read []syntax.Declaration) {
	for _, d := range declarations {
		if d.Kind != syntax.Evaluate {
			read = append(read, d)
		} else if change, isExported := chunks.ReadBack(d.Text, dialect); !isExported {
			read = append(read, d)
		} else if change != nil {
			read = append(read, declarationOf(*change, d.Line))
		}
	}
	return read
}

func declarationOf(change code.Change, line int) syntax.Declaration {
	d := syntax.Declaration{Line: line, Class: change.Class, ClassSide: change.Side == code.ClassSide, Name: change.Selector}
	switch after := change.After; {
	case change.Kind == code.KindComment:
		d.Kind, d.Text = syntax.SetComment, after.Text
	case change.Kind == code.KindMethod && after == nil:
		d.Kind = syntax.RemoveMethod
	case change.Kind == code.KindMethod:
		d.Kind, d.Text, d.Protocol, d.Package = syntax.DefineMethod, after.Text, after.Protocol, after.Package
	case after == nil:
		d.Kind = syntax.RemoveClass
	case change.Redefines() && change.Before.Class.Name != after.Class.Name:
		d.Kind, d.Text = syntax.RenameClass, after.Class.Name
	default:
		d.Kind, d.NameSpace, d.Class, d.Package = syntax.DefineClass, code.NameSpaceOf(change.Class), after.Class.Name, after.Class.Package
		d.Definition = definitionOf(*after.Class)
	}
	return d
}

func definitionOf(class code.Class) syntax.Definition {
	all := func(names []string) syntax.Names { return syntax.Names{List: names, Replaces: true} }
	shape := class.ShapeParts()
	return syntax.Definition{
		Superclass: class.Superclass, Category: &class.Category, Pools: all(strings.Fields(shape["pools"])),
		InstanceVariables: all(class.InstanceVariables), ClassVariables: all(class.ClassVariables), ClassInstanceVariables: all(class.ClassInstanceVariables),
		Shape: map[string]string{"indexed": strings.TrimPrefix(shape["indexed"], "none"), "private": shape["private"], "imports": shape["imports"]},
	}
}
