package suggest

import (
	"testing"

	"github.com/snowmend/snowmend/schema"
)

func TestFindClosestProperty(t *testing.T) {
	expected := mustSucceed(schema.ParseNode([]byte(`{"additionalProperties": false, "properties": {"userId": {}, "colour": {}, "elementType": {}, "name": {},
		"price": {}, "scrollX": {}, "line": {}, "formLabel": {}, "buttonLabel": {}, "taken": {}, "rate": {}}}`)))
	o := object{members: map[string]any{"taken": true}, node: expected}
	for undeclaredKey, expectedName := range map[string]string{
		"user_id": "userId", "USER-ID": "userId", "color": "colour", "colour ": "", "pirce": "price", "type": "elementType", "productName": "name",
		"discountPrice": "", "scrollY": "", "line2": "", "label": "", "Taken": "", "date": "", "_": "", "": "",
	} {
		if actual, found := o.findClosestProperty(undeclaredKey, "product"); found != (expectedName != "") || found && actual != expectedName {
			t.Errorf("%q is taken for %q (%t), expected %q", undeclaredKey, actual, found, expectedName)
		}
	}
}
