package table

import "slices"

// Parameter is a tracker parameter, under whose name Enrich reports an atomic value that it could not parse.
type Parameter struct {
	Name string
	// Columns are those that it fills: two for a size such as 1280x720, none for encoded events and entities.
	Columns []string
}

var parameters = []Parameter{
	{"e", []string{"event"}}, {"p", []string{"platform"}}, {"eid", []string{"event_id"}}, {"tid", []string{"txn_id"}},
	{"vid", []string{"domain_sessionidx"}}, {"sid", []string{"domain_sessionid"}},
	{"dtm", []string{"dvce_created_tstamp"}}, {"stm", []string{"dvce_sent_tstamp"}}, {"ttm", []string{"true_tstamp"}},
	{"res", []string{"dvce_screenwidth", "dvce_screenheight"}},
	{"vp", []string{"br_viewwidth", "br_viewheight"}},
	{"ds", []string{"doc_width", "doc_height"}},
	{"cookie", []string{"br_cookies"}}, {"f_pdf", []string{"br_features_pdf"}}, {"f_fla", []string{"br_features_flash"}},
	{"f_java", []string{"br_features_java"}}, {"f_dir", []string{"br_features_director"}},
	{"f_qt", []string{"br_features_quicktime"}}, {"f_realp", []string{"br_features_realplayer"}},
	{"f_wma", []string{"br_features_windowsmedia"}}, {"f_gears", []string{"br_features_gears"}},
	{"f_ag", []string{"br_features_silverlight"}},
	{"se_va", []string{"se_value"}}, {"ev_va", []string{"se_value"}},
	{"tr_tt", []string{"tr_total"}}, {"tr_tx", []string{"tr_tax"}}, {"tr_sh", []string{"tr_shipping"}},
	{"ti_pr", []string{"ti_price"}}, {"ti_qu", []string{"ti_quantity"}},
	{"pp_mix", []string{"pp_xoffset_min"}}, {"pp_max", []string{"pp_xoffset_max"}},
	{"pp_miy", []string{"pp_yoffset_min"}}, {"pp_may", []string{"pp_yoffset_max"}},
	{"cx", nil}, {"ue_px", nil},
}

// LookupParameter finds a tracker parameter by name.
func LookupParameter(name string) (Parameter, bool) {
	i := slices.IndexFunc(parameters, func(p Parameter) bool { return p.Name == name })
	if i < 0 {
		return Parameter{}, false
	}
	return parameters[i], true
}

// ListParameterNames names the tracker parameters that fill an atomic column.
func ListParameterNames(column string) []string {
	var names []string
	for _, parameter := range parameters {
		if slices.Contains(parameter.Columns, column) {
			names = append(names, parameter.Name)
		}
	}
	return names
}
