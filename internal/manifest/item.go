package manifest

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/snowmend/snowmend/internal/manifest/enriched"
)

const (
	idAttribute          = "eventId"
	fingerprintAttribute = "fingerprint"
	timeAttribute        = "etlTime"
)

// item is one entry of the manifest. Its JSON is DynamoDB's own, which the AWS CLI reads too.
type item map[string]types.AttributeValue

func buildKeyAttributes(key enriched.Key) item {
	return item{
		idAttribute:          &types.AttributeValueMemberS{Value: key.EventID},
		fingerprintAttribute: &types.AttributeValueMemberS{Value: key.Fingerprint},
	}
}

func (i item) getKey() enriched.Key {
	return enriched.Key{EventID: i.getString(idAttribute), Fingerprint: i.getString(fingerprintAttribute)}
}

func (i item) getString(name string) string {
	if text, ok := i[name].(*types.AttributeValueMemberS); ok {
		return text.Value
	}
	return ""
}

// getETLTime returns the item's ETL time in Unix seconds.
func (i item) getETLTime() (int64, bool) {
	lineNumber, ok := i[timeAttribute].(*types.AttributeValueMemberN)
	if !ok {
		return 0, false
	}
	seconds, err := strconv.ParseInt(lineNumber.Value, 10, 64)
	return seconds, err == nil
}

// attribute is a string or a number: loaders write nothing else.
type attribute struct {
	S *string `json:",omitempty"`
	N *string `json:",omitempty"`
}

func (i item) MarshalJSON() ([]byte, error) {
	attributes := make(map[string]attribute, len(i))
	for name, value := range i {
		switch value := value.(type) {
		case *types.AttributeValueMemberS:
			attributes[name] = attribute{S: &value.Value}
		case *types.AttributeValueMemberN:
			attributes[name] = attribute{N: &value.Value}
		default:
			return nil, fmt.Errorf("attribute %q is neither a string nor a number, so no loader wrote it and it cannot be restored", name)
		}
	}
	return json.Marshal(attributes)
}

func (i *item) UnmarshalJSON(text []byte) error {
	var attributes map[string]attribute
	if err := json.Unmarshal(text, &attributes); err != nil {
		return err
	}
	*i = make(item, len(attributes))
	for name, value := range attributes {
		switch {
		case value.S != nil:
			(*i)[name] = &types.AttributeValueMemberS{Value: *value.S}
		case value.N != nil:
			(*i)[name] = &types.AttributeValueMemberN{Value: *value.N}
		default:
			return errors.New("an attribute is neither a string nor a number")
		}
	}
	return nil
}
